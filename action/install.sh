#!/usr/bin/env bash
# Gets skillvet from the release at the action's own ref, or else builds the action's own source.
set -euo pipefail

folder=$(mktemp -d "$RUNNER_TEMP/skillvet.XXXXXX")
binary=$folder/bin/skillvet

case "$(uname -sm)" in
  "Linux x86_64") target=x86_64-unknown-linux-gnu ;;
  "Linux aarch64") target=aarch64-unknown-linux-gnu ;;
  "Darwin x86_64") target=x86_64-apple-darwin ;;
  "Darwin arm64") target=aarch64-apple-darwin ;;
  *) target= ;;
esac
archive=skillvet-$target.tar.gz

download() {
  curl --fail --silent --location --retry 2 --output "$folder/$1" \
    "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$1"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

if [[ $target && ${ACTION_REPOSITORY:-} && ${ACTION_REF:-} ]] &&
  download "$archive" && download "$archive.sha256"; then
  if [[ $(sha256 <"$folder/$archive") != "$(head -c 64 "$folder/$archive.sha256")" ]]; then
    echo "::error::$archive does not match its checksum."
    exit 2
  fi
  mkdir "$folder/bin"
  tar -xzf "$folder/$archive" -C "$folder/bin" --strip-components 1
fi

# A release does not start where the C library is older than the one it was built with.
if ! "$binary" --version 2>/dev/null; then
  echo "No release fits this ref and runner, so skillvet is built from source."
  # Not from the checkout under review, whose toolchain file would choose the compiler.
  cd "$GITHUB_ACTION_PATH"
  cargo install --locked --force --path . --root "$folder" --target-dir "$folder/target"
fi

echo "binary=$binary" >>"$GITHUB_OUTPUT"
