# Checks the committed results offline, and measures a PR that changes a prompt, the rules or the config.
name: ReviewLore
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
env:
  # EDIT: where relo is installed from. Pin it to a commit.
  RELO_GIT: https://example.com/reviewlore.git

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - run: cargo install --locked --git "$RELO_GIT" --bin relo
      # It needs no key. It fails on a changed prompt until the other job's results are committed.
      - run: relo verify

  record:
    # The PR's config decides which program runs with the key, so this is not for forks.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false, fetch-depth: 0}
      - name: See whether the reviewer changed
        id: changed
        # EDIT: add your conditions' own prompts and rules files.
        run: git diff --quiet "$BASE" -- reviewlore.yaml prompts || echo "any=true" >> "$GITHUB_OUTPUT"
      - name: Install
        if: steps.changed.outputs.any
        # EDIT: install the config's agent.
        run: |
          cargo install --locked --git "$RELO_GIT" --bin relo
          npm install --global @anthropic-ai/claude-code@2.1.358
      # Squashed and force-pushed PRs were reviewed on commits that a clone lacks. This changes no file in data/.
      # EDIT: for a private subject repository other than this one, give a token that may read it.
      - name: Fetch the reviewed commits
        if: steps.changed.outputs.any
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh auth setup-git && relo collect --commits-only
      - name: Record
        if: steps.changed.outputs.any
        # Less than the job's six hours, which leaves time to save.
        timeout-minutes: 330
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: relo run --backend live -y --max-cost 20
      - name: Compare
        if: steps.changed.outputs.any
        run: relo diff "$BASE" . --fail-if-worse --max-drop 5 > "$RUNNER_TEMP/diff.md"
      # After the comparison, since it fails on an unmet `expect:`.
      - name: Accept the new figures
        if: always() && steps.changed.outputs.any
        run: relo verify --update
      - name: Comment
        if: always() && steps.changed.outputs.any
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ -s "$RUNNER_TEMP/diff.md" ]; then gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/diff.md"; fi
      # The answers are paid for, so they are saved even if the budget ran out or a gate failed.
      - uses: actions/upload-artifact@v6
        if: always() && steps.changed.outputs.any
        with:
          name: reviewlore-results
          path: |
            data
            EXPECTED-OUTPUT.md
