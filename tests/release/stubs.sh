# shellcheck shell=sh
# Stub agents in a private tmux, for side-by-side and write-fixtures. HOME must be a scratch folder.

fail() {
    echo "FAIL $*" >&2
    exit 1
}

own_tmux() { tmux -S "$HOME/tmux.sock" -f /dev/null "$@"; }

# eventually COMMAND...: tries it for 10 s.
eventually() {
    tries=0
    until "$@" >"$HOME/last-try" 2>&1; do
        tries=$((tries + 1))
        [ "$tries" -lt 200 ] || fail "$*: $(cat "$HOME/last-try")"
        sleep 0.05
    done
}

# Makes the stubs, the project ~/shop and the tmux server.
set_up() {
    mkdir -p "$HOME/bin" "$HOME/shop" "$HOME/.config/vord" "$HOME/.claude/projects/shop"
    cat >"$HOME/bin/claude" <<'STUB'
#!/bin/sh
case "$*" in *--version*) exit 0 ;; esac
hook() { printf '%s' "$1" | "$VORD_HOOK" >"$HOME/reply"; }
report() { printf '\033]7501;%s\007' "$1"; }
stty -echo
echo "$*" >"$HOME/$STUB.started"
while read -r _; do
    . "$HOME/$STUB.order"
    rm "$HOME/$STUB.order"
done
STUB
    chmod +x "$HOME/bin/claude"
    for agent in codex kimi other; do cp "$HOME/bin/claude" "$HOME/bin/$agent"; done
    PATH=$HOME/bin:$PATH
    cd "$HOME/shop" || exit
    git init -q -b main
    own_tmux new-session -d -x 100 -y 30 'sleep 600'
}

# start NAME COMMAND...: runs a command that leads to a stub, in a terminal that is not known to be tmux.
start() {
    name=$1
    shift
    rm -f "$HOME/$name.started" "$HOME/$name.order"
    own_tmux new-window -d -n "$name" -c "$PWD" \
        env -u TMUX -u TMUX_PANE -u TERM_PROGRAM TERM=xterm-256color "STUB=$name" "$@"
    eventually test -e "$HOME/$name.started"
}

# order NAME LINE: has that stub run a line of shell.
order() {
    printf '%s\n' "$2" >"$HOME/$1.order"
    own_tmux send-keys -t ":=$1" Enter
}

# tell NAME LINE: the same, and waits until it has.
tell() {
    order "$@"
    eventually test ! -e "$HOME/$1.order"
}

# hook NAME EVENT [FIELDS]: the reply lands in ~/reply. The conversation is called talk-NAME.
hook() {
    tell "$1" "hook '{\"hook_event_name\":\"$2\",\"session_id\":\"talk-$1\"${3:+,$3}}'"
}

# prompt NAME TEXT: starts a turn of a stub Claude, which keeps a transcript.
prompt() {
    printf '{"type":"user","origin":{"kind":"human"},"message":{"content":"%s"},"cwd":"%s"}\n' "$2" "$PWD" \
        >>"$HOME/.claude/projects/shop/talk-$1.jsonl"
    hook "$1" UserPromptSubmit "\"prompt\":\"$2\",\"permission_mode\":\"acceptEdits\""
}

# edit NAME EVENT FILE
edit() {
    hook "$1" "$2" "\"tool_name\":\"Edit\",\"tool_input\":{\"file_path\":\"$PWD/$3\"}"
}

# fail_turn NAME MESSAGE: for a stub that speaks only OSC 7501.
fail_turn() {
    tell "$1" "report state=working; report state=error:msg=$(printf '%s' "$2" | base64 | tr -d '\n')"
}
