# vord for zsh: the counts at the right of the prompt. At the end of ~/.zshrc:
#   eval "$(vord-status init zsh)"
# To choose the place yourself, write $(vord_prompt) into PROMPT first, in single quotes.
# Under powerlevel10k, add vord to one of its lists of elements.
(( ${+VORD_PROMPT_OPTIONS} )) || typeset -ga VORD_PROMPT_OPTIONS

vord_prompt() {
  'vord-status' --format "${1:-zsh}" "${VORD_PROMPT_OPTIONS[@]}" 2>/dev/null
}

# powerlevel10k's segment. A colour's end would also end the segment's background.
prompt_vord() {
  local counts=$(NO_COLOR=1 vord_prompt)
  [[ -z $counts ]] || p10k segment -f default -t "$counts"
}

# powerlevel10k always sets the prompt last, so only its own list of elements counts.
__vord_join_p10k() {
  local -a left right
  left=($POWERLEVEL9K_LEFT_PROMPT_ELEMENTS)
  right=($POWERLEVEL9K_RIGHT_PROMPT_ELEMENTS)
  [[ " $left $right " != *" vord "* ]] || return 0
  (( ${+POWERLEVEL9K_RIGHT_PROMPT_ELEMENTS} )) || right=(status root_indicator background_jobs history time)
  typeset -ga POWERLEVEL9K_RIGHT_PROMPT_ELEMENTS=(vord $right)
  p10k reload
}

# It runs before each prompt, since a theme may set the prompt anew each time.
__vord_place() {
  if (( ${+functions[p10k]} && ${+functions[_p9k_precmd]} )); then
    __vord_join_p10k
    return 0
  fi
  if [[ -o prompt_subst ]]; then
    [[ $PROMPT${RPROMPT-} == *vord_prompt* ]] || RPROMPT='$(vord_prompt)'${RPROMPT:+ $RPROMPT}
  else
    # oh-my-posh turns prompt_subst off, and with it on the shell would run what a folder's name holds.
    psvar[42]=$(vord_prompt line)
    RPROMPT=${${RPROMPT-}#'$(vord_prompt)'}
    [[ $RPROMPT == *%42v* ]] || RPROMPT=%42v${RPROMPT:+ $RPROMPT}
  fi
  # A theme that is loaded later puts its own hook behind this one.
  precmd_functions=(${precmd_functions:#__vord_place} __vord_place)
}

setopt prompt_subst
autoload -Uz add-zsh-hook
add-zsh-hook precmd __vord_place
__vord_place
