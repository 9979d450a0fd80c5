#!/bin/sh
# The tmux plugin: `run-shell /path/to/vord.tmux` in tmux.conf, or through TPM.

# The server may have been started without the user's own directories on its PATH.
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin
program=$(tmux show-option -gqv @vord_program)
command -v "$program" >/dev/null || program=vord-status
if ! command -v "$program" >/dev/null; then
  echo "vord: vord-status is not found; install vord, or set @vord_program to its path"
  exit 1
fi
"$program" init tmux | tmux source-file -
