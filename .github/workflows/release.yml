name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: rustup update stable
      - name: Build the command and run the example
        run: |
          cargo build --release --locked --target-dir build
          build/release/chronosage fit examples/sotu.jsonl.gz -o sotu.model --report sotu.html
          mkdir dist
          cp LICENSE-* build/release
          (cd build/release && tar czf "../../dist/chronosage-$RUNNER_OS-$RUNNER_ARCH.tar.gz" LICENSE-* $(ls chronosage.exe 2>/dev/null || echo chronosage))
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out wheels
          manylinux: "2_28"
      - name: Open that model with the wheel
        run: |
          python -m pip install wheels/*.whl
          python -c "import chronosage; print(chronosage.load('sotu.model').changes(top=3))"
          cp wheels/*.whl dist
      - if: matrix.os == 'ubuntu-24.04'
        run: pipx run maturin sdist --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft ./*
        env:
          GH_TOKEN: ${{ github.token }}
