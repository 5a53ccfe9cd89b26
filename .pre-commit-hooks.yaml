# The hooks take no file names and always run: deleting or renaming any file can break a reference, and pre-commit
# passes no deleted files.
- id: rolelint
  name: rolelint
  description: Check what the AI-agent roles in this commit can do. Builds rolelint on first use.
  entry: rolelint check --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: rolelint-system
  name: rolelint
  description: The same check with the rolelint that is on PATH.
  entry: rolelint check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: rolelint-fix
  name: rolelint --fix
  description: Make the mechanical repairs in the work tree, for you to review and stage.
  entry: rolelint check --fix
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
