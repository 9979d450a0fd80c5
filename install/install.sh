#!/bin/sh
# Installs vord for one user. It needs no root, and edits no rc file.
set -eu

usage() {
  cat <<'TEXT'
Usage: install.sh [--prefix DIR] [--from DIR] [--shims[=AGENT,...]] [--uninstall]

  --prefix DIR   where to install [default: ~/.local]
  --from DIR     take the binaries from DIR and do not build them
  --shims        also install shims, so that an agent's plain command gets a light
  --uninstall    remove vord from the prefix and from the agents; sessions and config stay

Examples:
  install/install.sh --shims
  install/install.sh --prefix /opt/vord --from target/release --shims
TEXT
}

fail() {
  printf 'install.sh: %s\n' "$2" >&2
  exit "$1"
}

quoted() {
  printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

# put MODE PATH COMMAND...: the command's output becomes the file. It is renamed into place, so that
# running sessions keep the old one.
put() {
  mode=$1 target=$2
  shift 2
  mkdir -p "${target%/*}" || fail 1 "cannot create ${target%/*}; choose another --prefix"
  draft=${target%/*}/.vord-draft-$$
  { "$@" >"$draft" && chmod "$mode" "$draft" && mv -f "$draft" "$target"; } || fail 1 "cannot write $target"
}

# each_document ACTION: calls it with the kind, path and program of each man page and completion.
each_document() {
  for name in vord-wrap vord-status vord-peers vord-history; do
    "$1" man "$prefix/share/man/man1/$name.1" "$name"
    "$1" bash "$prefix/share/bash-completion/completions/$name" "$name"
    "$1" zsh "$prefix/share/zsh/site-functions/_$name" "$name"
    "$1" fish "$prefix/share/fish/vendor_completions.d/$name.fish" "$name"
  done
}

write_document() { put 644 "$2" "$prefix/bin/$3" --generate "$1"; }

remove_document() { rm -f "$2"; }

shim() {
  printf '#!/bin/sh\n# Installed by vord, and removed with it.\nexec %s %s "$@"\n' "$(quoted "$prefix/bin/vord-wrap")" "$1"
}

advise_path() {
  case :$PATH: in
    *:"$1":*) ;;
    *) printf '%s\n  export PATH=%s:"%s"\n' "$2" "$(quoted "$1")" "\$PATH" ;;
  esac
}

install_all() {
  if [ -z "$from" ]; then
    command -v cargo >/dev/null || fail 1 "cargo is not found; install Rust, or give --from with built binaries"
    source=$(cd "$(dirname "$0")/.." && pwd)
    built=${CARGO_TARGET_DIR:-$source/target}
    cargo build --release --locked --manifest-path "$source/Cargo.toml" --target-dir "$built"
    from=$built/release
  fi
  for name in $binaries; do
    [ -x "$from/$name" ] || fail 1 "$from/$name is missing; nothing was installed"
  done
  if [ -n "$all_agents" ]; then
    agents=$("$from/vord-wrap" --list-agents) || fail 1 "cannot run $from/vord-wrap; nothing was installed"
  fi
  for name in $binaries; do
    put 755 "$prefix/bin/$name" cat "$from/$name"
  done
  each_document write_document
  # Not in bin, where an agent's own installer puts the real one.
  for name in $agents; do
    put 755 "$shims/$name" shim "$name"
  done
  printf 'Installed vord in %s\n' "$prefix"
  advise_path "$prefix/bin" "Add this line to your shell's rc file:"
  [ -z "$agents" ] || advise_path "$shims" "For the shims, add this line after all others that set PATH:"
  echo "Then run: vord-status doctor"
}

uninstall_all() {
  if [ -x "$prefix/bin/vord-wrap" ]; then
    "$prefix/bin/vord-wrap" --uninstall || fail 1 "vord stays installed; fix the fault above and try again"
  elif [ ! -e "$prefix/bin/vord-status" ] && [ ! -d "$shims" ]; then
    fail 1 "vord is not installed in $prefix; give the --prefix that you installed with"
  fi
  for file in "$shims"/*; do
    if grep -qs '^# Installed by vord' "$file"; then rm -f "$file"; fi
  done
  rmdir "$shims" "${shims%/*}" 2>/dev/null || :
  each_document remove_document
  for name in $binaries; do
    rm -f "$prefix/bin/$name"
  done
  printf 'Removed vord from %s. Its sessions and config stay, as do any lines in your rc files.\n' "$prefix"
}

binaries='vord-hook vord-wrap vord-status vord-peers vord-history'
prefix=$HOME/.local from='' agents='' all_agents='' action=install_all draft=''
trap '[ -z "$draft" ] || rm -f "$draft"' EXIT
while [ $# -gt 0 ]; do
  case $1 in
    --prefix | --from)
      [ -n "${2-}" ] || fail 2 "$1 needs a directory"
      if [ "$1" = --prefix ]; then prefix=$2; else from=$2; fi
      shift
      ;;
    --prefix=?*) prefix=${1#*=} ;;
    --from=?*) from=${1#*=} ;;
    --shims) all_agents=yes ;;
    --shims=*[!A-Za-z0-9,_-]* | --shims=*vord-*) fail 2 "$1: give the agents' command names, parted by commas" ;;
    --shims=?*) agents=$(printf '%s' "${1#*=}" | tr , ' ') ;;
    --uninstall) action=uninstall_all ;;
    -h | --help) usage && exit ;;
    *) fail 2 "unknown option $1; see --help" ;;
  esac
  shift
done
# The shell does not expand the tilde in --prefix=~/dir.
case $prefix in
  /*) ;;
  \~ | \~/*) prefix=$HOME${prefix#\~} ;;
  *) prefix=$PWD/$prefix ;;
esac
prefix=${prefix%/}
shims=$prefix/share/vord/shims
"$action"
