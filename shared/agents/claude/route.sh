# shellcheck shell=sh disable=SC1090
# A job of Claude's daemon has the variables of whichever launch started the daemon. This takes
# those of the session that shows the job, from the route that its vord-wrap has written.

# A session that was started from inside a job has the right variables already.
[ "$CLAUDE_JOB_DIR" != "$VORD_OUTER_JOB" ] || return 0

route="$CLAUDE_PLUGIN_ROOT/../routes/${CLAUDE_JOB_DIR##*/}"
[ ! -r "$route" ] || . "$route"

# Claude runs what a SessionStart hook leaves in this file before each of the model's commands.
if [ -n "$CLAUDE_ENV_FILE" ]; then
    quoted="'$(printf %s "$route" | sed "s/'/'\\\\''/g")'"
    printf 'unset VORD_SESSION; [ ! -r %s ] || . %s\n' "$quoted" "$quoted" >>"$CLAUDE_ENV_FILE"
fi 2>/dev/null
