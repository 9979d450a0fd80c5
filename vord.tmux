#!/bin/sh
# TPM looks for a plugin only at the top of a repository.
exec "$(dirname "$0")/install/vord.tmux"
