# Makes the packages for a tag, and keeps them with the run. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  packages:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: cargo xtask dist
      - name: Install the .deb
        run: |
          sudo apt-get install -y ./dist/*.deb
          sudo systemctl start hedgerow
          curl --fail --retry 10 --retry-connrefused http://127.0.0.1:8788/.hedgerow/readyz
          sudo systemctl reload hedgerow
      - run: docker build --tag hedgerow . && docker run hedgerow --upstream http://site --check
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ runner.arch }}
          path: dist/
