# Reviews a pull request, and posts the comments on it. Copy this to .github/workflows/ on the default branch.
#
# One from a branch of this repository is reviewed when it is opened, or leaves draft. Any other, such as a fork's, is
# reviewed when someone with write access comments `/review`. That also asks again after a push.
#
# The pull request is only ever read. Add no step that builds, installs or runs anything in change/.
name: Review
on:
  pull_request:
    types: [opened, ready_for_review]
  # This event runs the default branch's copy of this file, so a fork cannot edit it. It has the secrets, and anyone can
  # cause it, so the first job checks who did.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
permissions: {}
defaults:
  run:
    shell: bash
env:
  NUMBER: ${{ github.event.pull_request.number || github.event.issue.number }}

jobs:
  request:
    name: See who asks
    if: >-
      (github.event.pull_request.head.repo.full_name == github.repository && !github.event.pull_request.draft)
      || (github.event.issue.pull_request && github.event.comment.body == '/review')
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: read # to find its commits
    outputs:
      base: ${{ steps.commits.outputs.base }}
      head: ${{ steps.commits.outputs.head }}
    steps:
      - name: Find the commits, for someone with write access
        id: commits
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          access=$(gh api "repos/$GITHUB_REPOSITORY/collaborators/$GITHUB_ACTOR/permission" --jq .permission)
          if [[ $access == write || $access == admin ]]; then
            gh api "repos/$GITHUB_REPOSITORY/pulls/$NUMBER" --jq '"base=\(.base.sha)\nhead=\(.head.sha)"' >> "$GITHUB_OUTPUT"
          else
            echo "Only someone with write access can ask for a review."
          fi

  # It has the model's key, and no token that can write.
  review:
    name: Review
    needs: request
    if: needs.request.outputs.head
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: review-${{ needs.request.outputs.head }}
    permissions:
      contents: read # to check out
    steps:
      # Before any checkout, since cargo and npm read settings from the folder that they run in.
      - name: Install
        env:
          # EDIT: where relo is installed from, and its commit.
          RELO_GIT: https://example.com/reviewlore.git
          RELO_COMMIT: "0000000000000000000000000000000000000000"
        # EDIT: install the config's agent. A `command` agent is not confined, so it must not run what it reviews.
        run: | # zizmor: ignore[adhoc-packages]
          cargo install --locked --git "$RELO_GIT" --rev "$RELO_COMMIT" --bin relo
          npm install --global @anthropic-ai/claude-code@2.1.358
      # A config names programs to run and addresses to send the key to, and prompts and rules steer the model.
      # So they all come from the default branch.
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: trusted
          persist-credentials: false
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          ref: ${{ needs.request.outputs.head }}
          path: change
          fetch-depth: 0
          persist-credentials: false
      - name: Review
        env:
          # EDIT: the key that the agent needs.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          # EDIT: the config's path within trusted/. Never leave out --config, or relo takes the pull request's own.
          CONFIG: ${{ github.workspace }}/trusted/reviewlore.yaml
          BASE: ${{ needs.request.outputs.base }}
        run: |
          # A message can quote a file's name or a model's words, which the runner must not read as its commands.
          resume=$(openssl rand -hex 16)
          echo "::stop-commands::$resume"
          trap 'echo "::$resume::"' EXIT
          { relo -C change --config "$CONFIG" review --base "$BASE" --format markdown \
            --yes --max-cost 2 --max-calls 10 > review.md; } 2>&1
      - uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with: {name: review, path: review.md, overwrite: true}

  # It has the token that can write, and neither the key nor the pull request's files.
  post:
    name: Post the comments
    needs: [request, review]
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      pull-requests: write # to comment
    steps:
      - uses: actions/download-artifact@37930b1c2abaa49bbe596cd826c3c89aef350131 # v7.0.0
        with: {name: review}
      - name: Post
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD: ${{ needs.request.outputs.head }}
        run: |
          printf 'A model reviewed %s. This is advice, and no approval.\n\n' "$HEAD" > comment.md
          # A comment holds 65,536 characters. A cut within a line could turn quoted code into markup.
          awk '(size += length + 1) > 60000 { print "\nThe rest is in the artifact of this run."; exit } { print }' \
            review.md >> comment.md
          gh api "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --field body=@comment.md --silent
