#!/bin/sh
# vord for sketchybar. Save this as plugins/vord.sh, make it executable, and add to sketchybarrc:
#   "$CONFIG_DIR/plugins/vord.sh" start
# Words after `start` go to vord-status, as in: start --symbols shapes
export LANG="${LANG:-en_US.UTF-8}" PATH="$PATH:/opt/homebrew/bin:/usr/local/bin"

# sketchybar kills an item's script after a minute, so the watcher runs apart from it and sends events.
# Each reload starts a new one. The file names the newest, and the others leave at their next change.
watch() {
  newest=${TMPDIR:-/tmp}/vord-sketchybar-$(id -u)
  'vord-status' --watch --format sketchybar "$@" | {
    echo $$ >"$newest"
    while IFS= read -r line; do
      if [ -s "$newest" ] && [ "$(cat "$newest")" != $$ ]; then break; fi
      sketchybar --trigger vord_change "VORD_ITEM=$line" || break
    done
  }
}

if [ "${1-}" = start ]; then
  shift
  # sketchybar runs a script as shell code.
  self="'$(printf '%s/%s' "$(cd "$(dirname "$0")" && pwd)" "${0##*/}" | sed "s/'/'\\\\''/g")'"
  sketchybar --add event vord_change --add item vord right \
    --set vord updates=on icon.drawing=off "script=$self" "click_script=$self jump" \
    --subscribe vord vord_change
  watch "$@" </dev/null >/dev/null 2>&1 &
elif [ "${1-}" = jump ]; then
  exec 'vord-status' jump
elif [ "${SENDER-}" = vord_change ]; then
  set -f
  IFS=$(printf '\t')
  # shellcheck disable=SC2086 # Tabs part the arguments.
  exec sketchybar --set "$NAME" $VORD_ITEM
fi
