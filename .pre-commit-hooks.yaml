- id: skillvet
  name: skillvet
  description: Fail when what a commit feeds a coding agent differs from skillvet.lock
  entry: skillvet check --locked --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
