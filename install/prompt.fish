# vord for fish: the counts at the right of the prompt. At the end of config.fish:
#   vord-status init fish | source
# To choose the place yourself, call vord_prompt in fish_prompt.
function vord_prompt
    'vord-status' --format fish $VORD_PROMPT_OPTIONS 2>/dev/null
end
if not functions fish_prompt fish_right_prompt | string match -q '*vord_prompt*'
    functions -q fish_right_prompt; and functions -c fish_right_prompt __vord_right_prompt
    function fish_right_prompt
        # First, and with no test before it, since it may show the last command's status.
        __vord_right_prompt
        printf ' %s' (vord_prompt)
    end
    functions -q __vord_right_prompt; or function __vord_right_prompt
    end
end
