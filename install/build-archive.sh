#!/bin/sh
# Builds a release archive and its checksum, for install.sh.
set -eu

usage() {
  cat <<'TEXT'
Usage: build-archive.sh [--target TARGET] [--out DIR] [--from DIR] [-- CARGO_OPTION...]

Writes vord-VERSION-TARGET.tar.gz and its .sha256, and prints the archive's path.

  --target TARGET   build for another system or processor, with cargo-zigbuild
  --out DIR         where to write [default: dist, in cargo's target directory]
  --from DIR        pack the binaries in DIR and do not build them

Examples:
  install/build-archive.sh
  install/build-archive.sh --target aarch64-apple-darwin --out dist
TEXT
}

fail() {
  printf 'build-archive.sh: %s\n' "$2" >&2
  exit "$1"
}

sha256() {
  # macOS has shasum, and only its later releases have sha256sum.
  if command -v sha256sum >/dev/null; then sha256sum "$1"; else shasum -a 256 "$1"; fi
}

source=$(CDPATH='' cd "$(dirname "$0")/.." && pwd)
built=${CARGO_TARGET_DIR:-$source/target}
target='' out=$built/dist from=''
while [ $# -gt 0 ]; do
  case $1 in
    --target | --out | --from) [ -n "${2-}" ] || fail 2 "$1 needs a value" ;;
    --) shift && break ;;
    -h | --help) usage && exit ;;
    *) fail 2 "unknown option $1; see --help" ;;
  esac
  case $1 in
    --target) target=$2 ;;
    --out) out=$2 ;;
    --from) from=$2 ;;
  esac
  shift 2
done
case $target in
  *[!a-z0-9_-]*) fail 2 "$target is not the name of a target, such as aarch64-apple-darwin" ;;
esac

set -- --release --locked --manifest-path "$source/Cargo.toml" --target-dir "$built" "$@"
if [ -n "$from" ]; then
  :
elif [ -n "$target" ]; then
  command -v cargo-zigbuild >/dev/null || fail 1 "--target needs cargo-zigbuild and zig on PATH"
  cargo zigbuild --target "$target" "$@" || fail 1 "the build failed"
  from=$built/$target/release
else
  cargo build "$@" || fail 1 "the build failed"
  from=$built/release
fi
[ -n "$target" ] || target=$(rustc --print host-tuple)

version=$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' "$source/Cargo.toml")
name=vord-$version-$target
mkdir -p "$out"
# In the output directory, so that only a whole archive is renamed into it.
scratch=$(mktemp -d "$out/.vord-draft.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

mkdir -p "$scratch/$name/bin"
for binary in vord-hook vord-wrap vord-status vord-peers vord-history; do
  [ -x "$from/$binary" ] || fail 1 "$from/$binary is missing"
  cp "$from/$binary" "$scratch/$name/bin"
done
cp -R "$source/install/install.sh" "$source/README.md" "$source/docs" "$scratch/$name"
echo "$target" >"$scratch/$name/TARGET"
chmod -R u=rwX,go=rX "$scratch/$name"
(
  CDPATH='' cd "$scratch"
  # Otherwise macOS's tar adds a ._ file for each file's attributes.
  COPYFILE_DISABLE=1 tar --numeric-owner -czf "$name.tar.gz" "$name"
  sha256 "$name.tar.gz" >"$name.tar.gz.sha256"
)
mv -f "$scratch/$name.tar.gz" "$scratch/$name.tar.gz.sha256" "$out"
printf '%s\n' "$out/$name.tar.gz"
