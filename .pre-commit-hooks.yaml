- id: diffchunk
  name: diffchunk
  description: Review a commit or a merge.
  entry: diffchunk hook run pre-commit --given-files --
  language: python
  stages: [pre-commit, pre-merge-commit]
  require_serial: true
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: diffchunk-push
  name: diffchunk (push)
  description: Review what a push adds.
  entry: diffchunk hook run pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
