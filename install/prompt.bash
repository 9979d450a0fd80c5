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
[[ ${PS1-} == *vord_prompt* ]] || PS1="\$(vord_prompt)${PS1-}"
