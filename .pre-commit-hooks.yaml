- id: skillvet
  name: skillvet
  description: Fail when the project's agent skills differ from skillvet.lock
  entry: skillvet check --locked
  language: rust
  pass_filenames: false
  always_run: true
