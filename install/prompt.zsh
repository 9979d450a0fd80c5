# vord for zsh: the counts at the right of the prompt. At the end of ~/.zshrc:
#   eval "$(vord-status init zsh)"
# To choose the place yourself, write $(vord_prompt) into PROMPT first, in single quotes.
vord_prompt() {
  'vord-status' --format zsh "${VORD_PROMPT_OPTIONS[@]}" 2>/dev/null
}
(( ${+VORD_PROMPT_OPTIONS} )) || typeset -ga VORD_PROMPT_OPTIONS
setopt prompt_subst
[[ $PROMPT${RPROMPT-} == *vord_prompt* ]] || RPROMPT='$(vord_prompt)'${RPROMPT:+ $RPROMPT}
