# One round of github-shards.yml: join the stores of earlier jobs, run relo, and save the new envelopes.
name: One round
on:
  workflow_call:
    inputs:
      round:
        description: The round's number, which names its artifacts.
        type: number
        required: true
      mode:
        description: "`shards` for the matrix, or `sequential` or `results` for a single job."
        type: string
        default: shards

jobs:
  relo:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # EDIT: count up to the number of shards.
        shard: ${{ fromJSON(inputs.mode == 'shards' && '[1, 2, 3, 4]' || '[1]') }}
    env:
      STORE: envelopes-${{ inputs.round }}-${{ github.run_attempt }}-${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      # EDIT: install the config's agent.
      - name: Install the agent
        run: npm install --global @anthropic-ai/claude-code@2.1.358
      - uses: actions/download-artifact@v7
        with: {name: relo, path: "${{ runner.temp }}/bin"}
      - uses: actions/download-artifact@v7
        with: {pattern: envelopes-*, merge-multiple: true, path: "${{ runner.temp }}/stores"}

      - name: Join the stores
        run: |
          chmod +x "$RUNNER_TEMP/bin/relo"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
          mkdir -p data/envelopes
          if compgen -G "$RUNNER_TEMP/stores/*" > /dev/null; then
            "$RUNNER_TEMP/bin/relo" envelopes merge "$RUNNER_TEMP"/stores/*
          fi
          touch "$RUNNER_TEMP/joined"

      # Squashed and force-pushed PRs were reviewed on commits that a clone lacks. This changes no file in data/.
      # EDIT: for a private subject repository other than this one, give a token that may read it.
      - name: Fetch the reviewed commits
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh auth setup-git && relo collect --commits-only

      - name: Run
        # Less than the job's six hours, which leaves time to save.
        timeout-minutes: 340
        env:
          # EDIT: the key that the agent needs.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          MODE: ${{ inputs.mode }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          case $MODE in
            shards) relo run --backend live -y --shard "$SHARD" ;;
            sequential) relo run --backend live -y --shard sequential ;;
            results) relo run --backend live -y ;;
          esac

      - name: Gather the new envelopes
        if: always()
        working-directory: data/envelopes
        run: |
          mkdir -p "$RUNNER_TEMP/new/$STORE"
          find . -name '*.json' -newer "$RUNNER_TEMP/joined" -exec cp --parents -t "$RUNNER_TEMP/new/$STORE" {} +
      - uses: actions/upload-artifact@v6
        if: always()
        with: {name: "${{ env.STORE }}", path: "${{ runner.temp }}/new", if-no-files-found: ignore}
      - uses: actions/upload-artifact@v6
        if: always() && inputs.mode == 'results'
        with: {name: results, path: data, overwrite: true}
