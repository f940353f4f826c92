name: Agent Terminal
version: "0.2.0"
slug: agent_terminal
description: Codex or Claude Code on your configuration, in the sidebar, on a phone and over SSH
arch: [aarch64, amd64]
init: false # the image has its own
timeout: 20
ingress: true
ingress_stream: true
panel_icon: mdi:console
panel_title: Agent Terminal
watchdog: http://[HOST]:[PORT:8099]/health
hassio_api: true
hassio_role: manager
homeassistant_api: true
discovery: [agent_terminal]
map:
  - type: homeassistant_config
    read_only: false
    path: /config
  - type: all_app_configs
    read_only: false
    path: /addon_configs
  - type: share
    read_only: false
# Patterns match from the right. On the host, /data is a folder named after the add-on.
backup_exclude:
  - "*_agent_terminal/agents"
  - "*_agent_terminal/cache"
  - "*_agent_terminal/python"
  - "*_agent_terminal/run"
  - desktop/.cache
  - desktop/.config/*/*Cache
  - home/.cache
  - home/.npm
  - home/.codex/.tmp
  - home/.codex/cache
  - home/.codex/log
  - home/.codex/logs_*
  - home/.codex/packages
  - home/.codex/tmp
  - home/.claude/cache
  - home/.claude/debug
  - home/.kimi-code/cache
  - home/.kimi-code/logs
  - home/.local/share/claude
options:
  agent: codex
  auto_launch: true
  permission_mode: ask
  mask_secrets: true
  use_api_key: false
  apt_packages: []
  pip_packages: []
  environment: []
  codex_mcp: true
  claude_mcp: true
  transcript: true
  changes_exclude: []
  dashboard_check: false
  claude_desktop: false
  monitor: true
schema:
  agent: list(codex|claude)
  auto_launch: bool
  permission_mode: list(ask|auto|full)
  mask_secrets: bool
  use_api_key: bool
  git_name: str?
  git_email: email?
  apt_packages:
    - match(^[a-z0-9][a-z0-9+.-]*[a-z0-9+]$)
  pip_packages:
    - match(^[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?([=<>~!]=?[\w.*,=<>!]+)?$)
  environment:
    - name: match(^[A-Za-z_][A-Za-z0-9_]*$)
      value: str
  codex_mcp: bool
  claude_mcp: bool
  history_limit: int(1000,200000)?
  transcript: bool
  transcript_max_kib: int(16,102400)?
  transcript_backups: int(0,20)?
  image_keep_days: int(1,3650)?
  image_keep_mib: int(64,102400)?
  changes_keep_days: int(1,3650)?
  changes_keep_mib: int(1,102400)?
  changes_exclude:
    - str
  dashboard_check: bool
  claude_desktop: bool
  monitor: bool
  monitor_interval_minutes: int(1,1440)?
