# Makes a draft release from a version's tag. Started by hand, it only builds and tries the binaries.
# docs/internals/releasing.md has the steps around it.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: release/build
      - name: Run the main job with that binary
        run: |
          binaries=("$GITHUB_WORKSPACE"/target/binaries/*/brainbox*)
          BRAINBOX_TEST_BINARY=${binaries[0]} cargo test --locked --test main_job
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/binaries

  draft:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: binaries
          merge-multiple: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install --requirement release/requirements.txt
      - name: Assemble the release
        env:
          PACKAGE_NAME: ${{ vars.PACKAGE_NAME || 'brainbox' }}
        run: |
          home=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          python release/assemble.py binaries out \
            --homepage "$home" --url "$home/releases/download/$GITHUB_REF_NAME" --name "$PACKAGE_NAME"
      - name: Upload it as a draft
        env:
          GH_TOKEN: ${{ github.token }}
        run: find out -type f -exec gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes {} +
