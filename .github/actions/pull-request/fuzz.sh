#!/bin/sh
# Builds the checked-out commit and its base, and runs a campaign on the difference. action.yml sets the variables.
set -euf

if [ -z "$QCROSS_BASE" ]; then
    echo "::error::The event has no base commit. Run on pull_request or merge_group, or set the input 'base'."
    exit 2
fi
qcross_directory=$(cd "$GITHUB_ACTION_PATH/../../.." && pwd)
work_directory=$(mktemp -d "$RUNNER_TEMP/qcross.XXXXXX")

# Installs the checkout in directory $1 into the new environment $2.
build_sdk() {
    "$PYTHON" -m venv "$2"
    # shellcheck disable=SC2086 # The input is a list of arguments.
    (cd "$1" && "$2/bin/python" -m pip install --quiet $QCROSS_INSTALL)
}

if ! base_commit=$(git rev-parse --verify --quiet --end-of-options "$QCROSS_BASE^{commit}"); then
    git fetch --quiet --no-tags --depth=1 --end-of-options origin "$QCROSS_BASE"
    base_commit=$(git rev-parse FETCH_HEAD)
fi
git worktree add --quiet --detach "$work_directory/base-source" "$base_commit"
trap 'git worktree remove --force "$work_directory/base-source"' EXIT
build_sdk "$work_directory/base-source" "$work_directory/base"
build_sdk . "$work_directory/head"

results=$work_directory/results
status=0
VENV=$work_directory/qcross "$qcross_directory/run" qcross campaign --minutes "$QCROSS_MINUTES" --fail-on-new \
    --python "$QCROSS_PLATFORM=$work_directory/head" --base "$QCROSS_PLATFORM=$work_directory/base" \
    --out "$results" || status=$?
if [ -f "$results/summary.md" ]; then
    cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"
    echo "results=$results" >>"$GITHUB_OUTPUT"
fi
exit "$status"
