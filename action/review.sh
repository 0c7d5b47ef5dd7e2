#!/usr/bin/env bash
# Compares a checkout with its base, writes the job summary and leaves a SARIF file.
# Exits as `skillvet check` does: 0 fine, 1 found, 2 error.
set -euo pipefail

give_up() {
  echo "::error::$1"
  printf '## skillvet\n\n%s\n' "$1" >>"$GITHUB_STEP_SUMMARY"
  exit 2
}

in_checkout() {
  git -C "$INPUT_WORKING_DIRECTORY" "$@"
}

commit_of() {
  in_checkout rev-parse --quiet --verify "$1^{commit}" 2>/dev/null
}

is_checked_out() {
  in_checkout merge-base --is-ancestor "$1" HEAD 2>/dev/null
}

# Fetches objects only, so nothing of a stranger's is checked out.
fetch_if_missing() {
  commit_of "$1" >/dev/null ||
    in_checkout fetch --quiet --no-tags --no-recurse-submodules origin "$1"
}

# The event's own base is where the target branch stood earlier, and it may have moved on since.
base_of_pull_request() {
  if [[ $(commit_of HEAD^2) == "$PULL_HEAD" ]]; then
    commit_of HEAD^1
  else
    commit_of "refs/remotes/origin/$PULL_BASE_BRANCH" || echo "$PULL_BASE"
  fi
}

base_of_push() {
  if is_checked_out "$BEFORE_PUSH"; then
    echo "$BEFORE_PUSH"
  elif [[ ${GITHUB_REF:-} != "refs/heads/$DEFAULT_BRANCH" ]]; then
    # The branch is new, or was force-pushed.
    echo "origin/$DEFAULT_BRANCH"
  elif fetch_if_missing "$BEFORE_PUSH"; then
    # Compared with itself, the default branch would always pass.
    echo "$BEFORE_PUSH"
  fi
}

if [[ -n $INPUT_BASE ]]; then
  base=$INPUT_BASE
elif [[ -n $PULL_HEAD ]]; then
  base=$(base_of_pull_request)
elif [[ -n $BEFORE_PUSH ]]; then
  base=$(base_of_push)
else
  base=$MERGE_GROUP_BASE
fi

# The push that creates a branch has a base of all zeros.
if [[ $base =~ ^(0{40,})?$ ]]; then
  give_up "This event has nothing to compare with. Set the input base."
fi
range=("--base=$base")

# Under pull_request_target the checkout is the base branch, without the pull request.
if [[ -n $PULL_HEAD ]] && ! is_checked_out "$PULL_HEAD"; then
  fetch_if_missing "$PULL_HEAD" || give_up "The head of the pull request could not be fetched."
  range+=("--head=$PULL_HEAD")
fi

# Outside the checkout, where a pull request cannot put a file or a link of its own.
folder=$(mktemp -d "$RUNNER_TEMP/skillvet.XXXXXX")

report() {
  status=0
  "$SKILLVET" "-C=$INPUT_WORKING_DIRECTORY" check "${range[@]}" \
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
