#!/usr/bin/env bash
# Gets slotpress from $SLOTPRESS_SOURCE, else from what the file `source` beside this one names:
#
#   GIT_URL#REF       builds that tag, branch or full commit id; without #REF, the default branch
#   URL#sha256=HEX    downloads that binary, and refuses any other
#
#   install.sh pin        prints the source, with its ref replaced by the id that it has now
#   install.sh into DIR   makes DIR/bin/slotpress, unless a cache has put that very one there
set -euo pipefail

fail() {
  printf 'error: %s\n  hint: %s\n' "$1" "$2" >&2
  exit 1
}

pin() {
  local file source=${SLOTPRESS_SOURCE:-} url ref
  file=$(dirname "$0")/source
  [[ -n $source || ! -f $file ]] || source=$(<"$file")
  source=${source//[[:space:]]/}
  [[ -n $source ]] || fail "nothing says where slotpress comes from" \
    "run 'slotpress init --source GIT_URL#TAG' and commit, or set the CI variable SLOTPRESS_SOURCE"
  IFS='#' read -r url ref <<<"$source"
  if [[ ! $ref =~ ^(sha256=.*|[0-9a-f]{40})$ ]]; then
    local names=(HEAD)
    [[ -z $ref ]] || names=("refs/tags/$ref" "refs/heads/$ref")
    ref=$(GIT_TERMINAL_PROMPT=0 git ls-remote --exit-code -- "$url" "${names[@]}") ||
      fail "slotpress's source is not a git repository with that tag or branch" \
        "write GIT_URL#TAG, or URL#sha256=HEX for a binary"
  fi
  echo "$url#${ref%%[[:space:]]*}"
}

checksum() {
  openssl dgst -sha256 -r "$1" | cut -d ' ' -f 1
}

# A download is hashed again. A build has no checksum to compare with, so only its commit is.
is_installed() {
  [[ -x $folder/bin/slotpress ]] || return
  case $id in
    sha256=*) [[ $(checksum "$folder/bin/slotpress") == "${id#sha256=}" ]] ;;
    *) [[ -f $folder/id && $(<"$folder/id") == "$id" ]] ;;
  esac
}

download() {
  local url=$1 wanted=$2 found
  curl --fail --silent --show-error --location --retry 3 --output "$scratch/slotpress" --url "$url"
  found=$(checksum "$scratch/slotpress")
  [[ $found == "$wanted" ]] || fail "the download's SHA-256 is $found, not $wanted" \
    "compare the address and the checksum with the release's SHA256SUMS"
  install "$scratch/slotpress" "$folder/bin/slotpress"
}

build() {
  local url=$1 commit=$2
  command -v cargo >/dev/null || fail "this job has no Rust to build slotpress with" \
    "name a binary as URL#sha256=HEX, or give the job an image with Rust 1.95"
  git init --quiet "$scratch"
  git -C "$scratch" fetch --quiet --depth=1 -- "$url" "$commit"
  git -C "$scratch" checkout --quiet --detach FETCH_HEAD
  cargo install --locked --force --path "$scratch" --root "$folder"
}

source=$(pin)
if [[ $1 == pin ]]; then
  echo "$source"
  exit
fi

folder=$2
id=${source#*#}
if is_installed; then
  exit
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$folder/bin"
rm -f "$folder/id" "$folder/bin/slotpress"
case $id in
  sha256=*) download "${source%%#*}" "${id#sha256=}" ;;
  *) build "${source%%#*}" "$id" ;;
esac
"$folder/bin/slotpress" --version
echo "$id" >"$folder/id"
