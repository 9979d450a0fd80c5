#!/bin/sh
# vord for sketchybar. Save this as plugins/vord.sh, make it executable, and add to sketchybarrc:
#   "$CONFIG_DIR/plugins/vord.sh" start
# Words after `start` go to vord-status, as in: start --symbols shapes
export LANG="${LANG:-en_US.UTF-8}" PATH="$PATH:/opt/homebrew/bin:/usr/local/bin"

# The client exits 0 also when no bar runs, so only an answer shows that one does. It waits for a
# tenth of a second, which a busy bar can miss.
bar_runs() {
  for _ in 1 2 3 4 5; do
    if [ -n "$(sketchybar --query bar)" ]; then return; fi
    sleep 0.2
  done
  return 1
}

# sketchybar kills an item's script after a minute, so the watcher runs apart from it and sends
# events. Each reload starts a new one. The file names the newest, and the others leave at their
# next change, as all do once the bar has quit.
watch() {
  newest=${TMPDIR:-/tmp}/vord-sketchybar-$(id -u)
  'vord-status' --watch --format sketchybar "$@" | {
    echo $$ >"$newest"
    while IFS= read -r line; do
      if [ -s "$newest" ] && [ "$(cat "$newest")" != $$ ]; then break; fi
      sketchybar --trigger vord_change "VORD_ITEM=$line" || break
      bar_runs || break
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
  exec </dev/null >/dev/null 2>&1
  watch "$@" &
elif [ "${1-}" = jump ]; then
  exec 'vord-status' jump
elif [ "${SENDER-}" = vord_change ]; then
  set -f
  IFS=$(printf '\t')
  # shellcheck disable=SC2086 # Tabs part the arguments.
  exec sketchybar --set "$NAME" $VORD_ITEM
fi
