name: skillvet
description: Review what a change makes coding agents load, run and allow
branding: {icon: eye, color: gray-dark}

inputs:
  base:
    description: The ref to compare with. By default, the base of the pull request, merge group or push
    default: ""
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
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE_PUSH: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"
