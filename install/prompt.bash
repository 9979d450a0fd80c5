# shellcheck shell=bash
# vord for bash: the counts before the prompt. At the end of ~/.bashrc:
#   eval "$(vord-status init bash)"
# To choose the place yourself, write $(vord_prompt) into PS1 first, in single quotes.
vord_prompt() {
  # The rest of the prompt may show the last command's status.
  local status=$? light
  light=$('vord-status' --format bash ${VORD_PROMPT_OPTIONS+"${VORD_PROMPT_OPTIONS[@]}"} 2>/dev/null)
  printf '%s' "${light:+$light }"
  return "$status"
}

# It runs before each prompt, since a theme may set the prompt anew each time.
__vord_place() {
  local status=$?
  [[ ${PS1-} == *vord_prompt* ]] || PS1="\$(vord_prompt)${PS1-}"
  return "$status"
}
__vord_place

if [[ ${PROMPT_COMMAND[*]-} != *__vord_place* ]]; then
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)); then
    PROMPT_COMMAND+=(__vord_place)
  else
    # An older bash, such as that of macOS, runs only the first element.
    PROMPT_COMMAND[0]+=$'\n__vord_place'
  fi
fi
