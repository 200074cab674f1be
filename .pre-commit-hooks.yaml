# Hooks for pre-commit. Both run the `relo` on PATH: `language: rust` would take minutes to build a second one, without
# Cargo.lock, and its release could differ from the one that wrote the workspace.

- id: relo-review
  name: relo review
  description: Has a model review the current branch, and shows its comments.
  language: system
  # A hook has no terminal to confirm on. A flag in the user's `args` outranks the same one here.
  entry: relo review --yes --base=origin/HEAD --max-cost=2 --max-calls=10
  # A review takes about a minute and is paid for, which is too much for each commit.
  stages: [pre-push, manual]
  always_run: true
  pass_filenames: false
  # Without this, pre-commit hides the output of a hook that passes.
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: relo-verify
  name: relo verify
  description: Checks offline that the results follow from the config, the prompts and the recorded answers.
  language: system
  entry: relo verify --quiet
  stages: [pre-commit, manual]
  # A config can name any file as an input, and a filter by file name would miss a deleted one.
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
