# A tag such as v1.2.0 builds relo for each system, tries it on the sample, and drafts a release with the archives and wheels.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-musl}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: windows-2025, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq && sudo apt-get install -y -qq musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - run: |
          rustup target add "$TARGET"
          cargo install --locked --path . --target "$TARGET" --root installed
      - name: Verify the sample outside the checkout
        run: |
          relo=$PWD/installed/bin/relo
          cd "$RUNNER_TEMP" && "$relo" init --sample demo && "$relo" -C demo verify
      - run: tar -czf "relo-$TARGET.tar.gz" -C installed/bin .
      - name: Build the wheel
        run: |
          # A static program runs with any C library, so one wheel serves both kinds of Linux.
          tags=()
          [ "$RUNNER_OS" != Linux ] || tags=(--compatibility manylinux_2_17 musllinux_1_1)
          pipx run maturin==1.17.3 build --release --target "$TARGET" --out . "${tags[@]}"
      - name: Install the wheel in an empty environment, and verify the sample
        run: |
          python -m venv "$RUNNER_TEMP/venv"
          bin=$RUNNER_TEMP/venv/bin
          [ "$RUNNER_OS" != Windows ] || bin=$RUNNER_TEMP/venv/Scripts
          "$bin/pip" install --no-index reviewlore-*.whl
          cd "$RUNNER_TEMP" && "$bin/relo" init --sample from-wheel && "$bin/relox" -C from-wheel verify
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            relo-*.tar.gz
            reviewlore-*.whl

  oldest-rust:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: |
          oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$oldest" --profile minimal
          cargo "+$oldest" check --locked --all-targets

  draft:
    if: github.ref_type == 'tag'
    needs: [build, oldest-rust]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum relo-*.tar.gz reviewlore-*.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes relo-*.tar.gz reviewlore-*.whl SHA256SUMS
