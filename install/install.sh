#!/bin/sh
# Installs vord for one user. It needs no root, and edits no rc file.
set -eu

usage() {
  cat <<'TEXT'
Usage: install.sh [--prefix DIR] [--archive FILE | --from DIR] [--shims[=AGENT,...]] [--uninstall]

In an unpacked release archive it installs the binaries beside it. In a checkout it builds them.

  --prefix DIR     where to install [default: ~/.local]
  --archive FILE   take the binaries from a release archive, checked against FILE.sha256
  --from DIR       take the binaries from DIR
  --shims          also install shims, so that an agent's plain command gets a light
  --uninstall      remove vord from the prefix and from the agents; sessions and config stay

Examples:
  sh install.sh --archive vord-0.1.0-aarch64-apple-darwin.tar.gz
  install/install.sh --shims
  install/install.sh --prefix /opt/vord --from target/release --shims
TEXT
}

fail() {
  printf 'install.sh: %s\n' "$2" >&2
  exit "$1"
}

refuse() { fail 1 "$1; nothing was installed"; }

# The shell does not expand the tilde in --prefix=~/dir.
absolute() {
  case $1 in
    /*) printf '%s' "$1" ;;
    \~ | \~/*) printf '%s' "$HOME${1#\~}" ;;
    *) printf '%s' "$PWD/$1" ;;
  esac
}

quoted() {
  printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

# A file is first written to a draft beside its place, and no draft is renamed into place until all
# are written. So a failure leaves the old install whole, and running sessions keep their binaries.
drafts_beside() { printf '%s/.vord-draft-%s' "${1%/*}" "$$"; }

draft_of() { printf '%s/%s' "$(drafts_beside "$1")" "${1##*/}"; }

# write_draft MODE PATH COMMAND...: the command's output becomes the draft of PATH.
write_draft() {
  mode=$1 path=$2
  shift 2
  [ ! -d "$path" ] || refuse "$path is a directory"
  mkdir -p "$(drafts_beside "$path")" || refuse "cannot write in ${path%/*}; choose another --prefix"
  draft=$(draft_of "$path")
  { "$@" >"$draft" && chmod "$mode" "$draft"; } || refuse "cannot write $path"
}

publish_draft() { mv -f "$(draft_of "$2")" "$2" || fail 1 "cannot replace $2"; }

remove_drafts() { rm -rf "$(drafts_beside "$2")" 2>/dev/null || :; }

# each_document ACTION: calls it with the kind, path and program of each man page and completion.
each_document() {
  for name in vord-wrap vord-status vord-peers vord-history; do
    "$1" man "$prefix/share/man/man1/$name.1" "$name"
    "$1" bash "$prefix/share/bash-completion/completions/$name" "$name"
    "$1" zsh "$prefix/share/zsh/site-functions/_$name" "$name"
    "$1" fish "$prefix/share/fish/vendor_completions.d/$name.fish" "$name"
  done
}

# each_file ACTION: the same, for all that is installed.
each_file() {
  for name in $binaries; do
    "$1" binary "$prefix/bin/$name" "$name"
  done
  each_document "$1"
  for name in $agents; do
    "$1" shim "$shims/$name" "$name"
  done
}

draft_document() { write_draft 644 "$2" "$(draft_of "$prefix/bin/$3")" --generate "$1"; }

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

sha256() {
  # macOS has shasum, and only its later releases have sha256sum.
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

check_checksum() {
  if [ ! -e "$archive.sha256" ]; then
    printf 'install.sh: there is no %s, so the checksum is not checked\n' "$archive.sha256" >&2
    return
  fi
  expected=$(LC_ALL=C grep -Eo '[0-9A-Fa-f]{64}' <"$archive.sha256" | head -n 1 | tr A-F a-f)
  [ -n "$expected" ] || refuse "$archive.sha256 holds no SHA-256 checksum"
  actual=$(sha256 <"$archive") || refuse "cannot compute the checksum of $archive"
  [ "${actual%% *}" = "$expected" ] || refuse "$archive does not match $archive.sha256; download both again"
}

# The archive goes in on stdin, since GNU tar takes a name with a colon for another host's.
unpack() {
  { [ -f "$archive" ] && [ -r "$archive" ]; } || refuse "cannot read the archive $archive"
  check_checksum
  gzip -t <"$archive" 2>/dev/null || refuse "$archive is cut short, damaged or not a .tar.gz; download it again"
  unpacked=$(mktemp -d "${TMPDIR:-/tmp}/vord-install.XXXXXX") || refuse "cannot make a temporary directory"
  tar -xzf - --no-same-owner --strip-components=1 -C "$unpacked" <"$archive" || refuse "cannot unpack $archive"
  [ -f "$unpacked/TARGET" ] || refuse "$archive is not a release archive of vord"
}

# use_release DIR: takes the binaries of an unpacked archive, if they are for this machine.
use_release() {
  target=$(head -n 1 "$1/TARGET" | LC_ALL=C tr -cd 'A-Za-z0-9_.-')
  processor=$(uname -m | sed 's/^arm64$/aarch64/')
  case $(uname -s) in
    Darwin) wanted=$processor-apple-darwin ;;
    Linux) wanted=$processor-unknown-linux-gnu ;;
    *) refuse "vord runs only on macOS and Linux" ;;
  esac
  case $target:$wanted in
    "${wanted%-gnu}"*:*) ;;
    # Under Rosetta, uname names the wrong processor. The trial run decides.
    aarch64-apple-darwin:x86_64-apple-darwin) ;;
    *) refuse "this archive is for $target, and this machine needs the one for $wanted" ;;
  esac
  from=$1/bin
}

build() {
  command -v cargo >/dev/null || refuse "cargo is not found; install Rust, or give --archive with a release archive"
  built=${CARGO_TARGET_DIR:-$here/../target}
  cargo build --release --locked --manifest-path "$here/../Cargo.toml" --target-dir "$built" || refuse "the build failed"
  from=$built/release
}

find_binaries() {
  here=$(CDPATH='' cd "$(dirname "$0")" && pwd)
  if [ -n "$archive" ]; then
    unpack
    use_release "$unpacked"
  elif [ -n "$from" ]; then
    :
  elif [ -f "$here/TARGET" ]; then
    use_release "$here"
  elif [ -f "$here/../vord-wrap/main.rs" ]; then
    build
  else
    fail 2 "there is nothing to install beside this script; give --archive with a release archive"
  fi
  for name in $binaries; do
    [ -f "$from/$name" ] || refuse "$(shown "$name") is missing"
  done
}

# shown NAME: where the user would look for that binary.
shown() {
  if [ -n "$archive" ]; then printf 'bin/%s in %s' "$1" "$archive"; else printf '%s/%s' "$from" "$1"; fi
}

# The copy is tried, since programs may be forbidden to run in the temporary directory. The
# system's own message, such as that its C library is too old, goes to stderr.
try_draft() {
  case $("$(draft_of "$prefix/bin/$1")" --version </dev/null) in
    "$1 "*) ;;
    *) refuse "$(shown "$1") does not run on this machine" ;;
  esac
}

clean_up() {
  each_file remove_drafts
  [ -z "$unpacked" ] || rm -rf "$unpacked"
}

install_all() {
  trap clean_up EXIT
  trap 'exit 1' HUP INT TERM
  find_binaries
  for name in $binaries; do
    write_draft 755 "$prefix/bin/$name" cat "$from/$name"
    try_draft "$name"
  done
  each_document draft_document
  if [ -n "$all_agents" ]; then
    agents=$("$(draft_of "$prefix/bin/vord-wrap")" --list-agents) || refuse "vord-wrap cannot list its agents"
  fi
  # Not in bin, where an agent's own installer puts the real one.
  for name in $agents; do
    write_draft 755 "$shims/$name" shim "$name"
  done
  # Stopping now would leave a mix of two releases.
  trap '' HUP INT TERM
  each_file publish_draft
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
prefix=$HOME/.local from='' archive='' unpacked='' agents='' all_agents='' action=install_all
while [ $# -gt 0 ]; do
  case $1 in
    --prefix | --from)
      [ -n "${2-}" ] || fail 2 "$1 needs a directory"
      if [ "$1" = --prefix ]; then prefix=$2; else from=$2; fi
      shift
      ;;
    --archive)
      [ -n "${2-}" ] || fail 2 "$1 needs a file"
      archive=$2
      shift
      ;;
    --prefix=?*) prefix=${1#*=} ;;
    --from=?*) from=${1#*=} ;;
    --archive=?*) archive=${1#*=} ;;
    --shims) all_agents=yes ;;
    --shims=*[!A-Za-z0-9,_-]* | --shims=*vord-*) fail 2 "$1: give the agents' command names, parted by commas" ;;
    --shims=?*) agents=$(printf '%s\n' "${1#*=}" | tr , '\n' | sort -u) ;;
    --uninstall) action=uninstall_all ;;
    -h | --help) usage && exit ;;
    *) fail 2 "unknown option $1; see --help" ;;
  esac
  shift
done
[ -z "$archive" ] || [ -z "$from" ] || fail 2 "give --archive or --from, not both"
[ -z "$archive" ] || archive=$(absolute "$archive")
[ -z "$from" ] || from=$(absolute "$from")
prefix=$(absolute "$prefix")
prefix=${prefix%/}
shims=$prefix/share/vord/shims
"$action"
