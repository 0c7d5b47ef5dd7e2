- id: skillvet
  name: skillvet
  description: Fail when what the project feeds a coding agent differs from skillvet.lock
  entry: skillvet check --locked
  language: rust
  pass_filenames: false
  always_run: true
