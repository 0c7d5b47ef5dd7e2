name: skillvet
description: Review what a change makes coding agents load, run and allow
branding: {icon: eye, color: gray-dark}

inputs:
  base:
    description: The ref to compare with. By default, the base of the pull request, merge group or push
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  fail-on:
    description: What fails the step, one of change, effect and high
    default: effect
  working-directory:
    description: The checkout to review
    default: .

outputs:
  sarif-file:
    description: The path of the SARIF report. Empty if the comparison could not be made
    value: ${{ steps.review.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - id: review
      shell: bash
      env:
        SKILLVET: ${{ steps.install.outputs.binary }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"
