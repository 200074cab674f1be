# A whole live experiment on GitHub Actions. Copy this file and github-round.yml to .github/workflows/
# in the repository that holds the workspace, and adapt the lines marked EDIT in both.
#
# It spends without asking. The `results` artifact is the new data/ folder. After a failure, choose
# "Re-run failed jobs": they get every envelope saved so far, so no recorded call is repeated.
name: Sharded experiment
on: workflow_dispatch
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      # EDIT: outside ReviewLore's own repository, replace `--path .` with `--git URL --rev COMMIT`.
      - run: cargo install --locked --path . --bin relo --root "$RUNNER_TEMP"
      - uses: actions/upload-artifact@v6
        with: {name: relo, path: "${{ runner.temp }}/bin/relo", overwrite: true}

  # A stage needs every answer of the one before, so each round of shards gets one stage further.
  filter:
    needs: build
    uses: ./.github/workflows/github-round.yml
    with: {round: 1}
    secrets: inherit
  label:
    needs: filter
    uses: ./.github/workflows/github-round.yml
    with: {round: 2}
    secrets: inherit
  extract: # and the generic reviews
    needs: label
    uses: ./.github/workflows/github-round.yml
    with: {round: 3}
    secrets: inherit
  tune: # consolidate and categorize
    needs: extract
    uses: ./.github/workflows/github-round.yml
    with: {round: 4, mode: sequential}
    secrets: inherit
  review:
    needs: tune
    uses: ./.github/workflows/github-round.yml
    with: {round: 5}
    secrets: inherit
  results:
    needs: review
    uses: ./.github/workflows/github-round.yml
    with: {round: 6, mode: results}
    secrets: inherit
