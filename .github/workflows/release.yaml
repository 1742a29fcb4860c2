name: release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  binaries:
    # Only macOS has the libraries to link its own binaries. zig links those for Linux there too.
    runs-on: macos-15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Compare the tag with the versions of the crate and the chart
        run: scripts/version-check "$GITHUB_REF_NAME"
      - name: Install Rust and zig
        run: |
          rustup default 1.95
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild==0.24.1 ziglang==0.15.2
          echo "$RUNNER_TEMP/zig/bin" >>"$GITHUB_PATH"
      - uses: azure/setup-helm@v4
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean --parallelism 1 --timeout 2h
        env:
          GITHUB_TOKEN: ${{ github.token }}
          HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist/devicegate_*_linux_*.tar.gz

  image:
    needs: binaries
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: linux
          path: dist
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: metadata
        uses: docker/metadata-action@v5
        with:
          images: ghcr.io/${{ github.repository }}
          tags: type=semver,pattern={{version}}
      - uses: docker/build-push-action@v6
        with:
          context: dist
          file: release.Dockerfile
          platforms: linux/amd64,linux/arm64
          build-args: VERSION=${{ steps.metadata.outputs.version }}
          tags: ${{ steps.metadata.outputs.tags }}
          labels: ${{ steps.metadata.outputs.labels }}
          push: true
