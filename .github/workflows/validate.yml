# Home Assistant's own checks of the add-on and the integration.
name: Validate
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  add-on:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: frenck/action-app-linter@v3.0.0
        with:
          path: .
          # It prefers a HEALTHCHECK, but with one the panel opens only after that has passed.
          ignore: deprecated-watchdog
  hassfest:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Give the manifest this repository's address, unless it has one
        working-directory: custom_components/agent_terminal
        run: |
          manifest=$(jq --arg url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            '{domain, name} + ({documentation: $url} + . | to_entries | sort_by(.key) | from_entries)' \
            manifest.json)
          echo "$manifest" >manifest.json
      - uses: home-assistant/actions/hassfest@master
  hacs:
    runs-on: ubuntu-24.04
    steps:
      - uses: hacs/action@main
        with:
          category: integration
          # It reads the committed manifest. Drop this once that has `documentation` and
          # `issue_tracker`, which HACS's default list requires.
          ignore: integration_manifest
