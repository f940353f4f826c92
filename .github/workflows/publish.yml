# Publishes an image for each architecture. The add-on uses them once config.yaml has the line that
# this run's summary shows, and the packages are public. Until then, devices build it themselves.
name: Publish
on:
  release:
    types: [published]
  workflow_dispatch:
permissions:
  contents: read
  packages: write
jobs:
  image:
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
      TOKEN: ${{ secrets.GITHUB_TOKEN }}
    steps:
      - uses: actions/checkout@v4
      - run: |
          version=$(sed -n 's/^version: "\(.*\)"/\1/p' config.yaml)
          name=ghcr.io/${GITHUB_REPOSITORY,,}
          tag=$name-$ARCH:$version
          docker build --build-arg BUILD_ARCH="$ARCH" --build-arg BUILD_VERSION="$version" --tag "$tag" .
          docker run --rm "$tag" codex --version
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$tag"
          echo "\`image: $name-{arch}\`" >>"$GITHUB_STEP_SUMMARY"
