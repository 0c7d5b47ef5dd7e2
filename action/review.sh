#!/usr/bin/env bash
# Compares a checkout with its base, writes the job summary and leaves a SARIF file.
# Exits as `skillvet check` does: 0 fine, 1 found, 2 error.
set -euo pipefail

give_up() {
  echo "::error::$1"
  printf '## skillvet\n\n%s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  exit 2
}

# The push that creates a branch has a base of all zeros.
if [[ ${INPUT_BASE:-} =~ ^(0{40,})?$ ]]; then
  give_up "This event has nothing to compare with. Set the input base."
fi

# Outside the checkout, where a pull request cannot put a file or a link of its own.
folder=$(mktemp -d "$RUNNER_TEMP/skillvet.XXXXXX")

report() {
  status=0
  "$SKILLVET" "-C=$INPUT_WORKING_DIRECTORY" check "--base=$INPUT_BASE" \
    "--fail-on=$INPUT_FAIL_ON" --format "$1" >"$folder/$2" || status=$?
  if ((status > 1)); then
    rm -r "$folder"
    give_up "The comparison could not be made. The log of this step says why."
  fi
}

report markdown summary.md
report sarif skillvet.sarif

cat "$folder/summary.md" >>"$GITHUB_STEP_SUMMARY"
if [[ -s $folder/skillvet.sarif ]]; then
  echo "sarif-file=$folder/skillvet.sarif" >>"$GITHUB_OUTPUT"
fi
if ((status == 1)); then
  echo "::error::This change to what agents load needs review. The job summary shows it."
fi
exit "$status"
