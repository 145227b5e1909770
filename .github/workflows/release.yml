# A tag such as v0.2.0 makes a draft of a release with the wheels and the Debian packages, and pushes the image.
# Started by hand, it only builds and tests them.
name: release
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
    # The wheel needs a glibc nearly as new as the one that it is built on.
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: scripts/install-packages.sh package
      - run: make package
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: build/packages
          if-no-files-found: error

  install:
    needs: packages
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container:
      image: debian:12
      options: --privileged # The bare roots mount /proc.
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: packages
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates mmdebstrap mount python3-pip
      - run: tests/install/run.sh packages bookworm trixie deb

  publish:
    needs: install
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          merge-multiple: true
          path: ${{ runner.temp }}/packages
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: image
        uses: docker/metadata-action@v5
        with:
          images: ghcr.io/${{ github.repository }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          build-contexts: wheels=${{ runner.temp }}/packages
          platforms: linux/amd64,linux/arm64
          tags: ${{ steps.image.outputs.tags }}
          labels: ${{ steps.image.outputs.labels }}
          push: ${{ github.event_name == 'push' }}
      - if: github.event_name == 'push'
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes "$RUNNER_TEMP"/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
