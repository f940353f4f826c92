configuration:
  agent:
    name: Agent
    description: >-
      The one that starts first. The page's menu switches to the other. Claude Code is downloaded
      on first use.
  auto_launch:
    name: Start the agent automatically
    description: >-
      When this is off, the page opens on a shell.
  permission_mode:
    name: Permission mode
    description: >-
      ask: only plain reads run without asking. auto: edits of ordinary files in the config folder
      do too. full: nothing asks.
  mask_secrets:
    name: Mask secrets
    description: >-
      Hide passwords, tokens and keys from the model, in secrets.yaml and in any other file.
  use_api_key:
    name: Use an API key
    description: >-
      Pass OPENAI_API_KEY, CODEX_API_KEY and ANTHROPIC_API_KEY from the variables below on to the
      agents. Such a key is billed by use.
  git_name:
    name: Git name
    description: >-
      The author of commits made here.
  git_email:
    name: Git email
    description: >-
      The address on commits made here.
  apt_packages:
    name: Extra apt packages
    description: >-
      Debian packages by name, such as sqlite3. They install in the background.
  pip_packages:
    name: Extra pip packages
    description: >-
      Python packages, such as requests or requests==2.32.3. They install in the background.
  environment:
    name: Environment variables
    description: >-
      For the agent and the shells. A name holds letters, digits and underscores.
  codex_mcp:
    name: Home Assistant tools for Codex
    description: >-
      Give Codex the built-in MCP server.
  claude_mcp:
    name: Home Assistant tools for Claude Code
    description: >-
      Give Claude Code the built-in MCP server.
  history_limit:
    name: History lines
    description: >-
      How far each window scrolls back, from 1000 to 200000. The default is 50000.
  transcript:
    name: Transcript
    description: >-
      Keep a readable, masked log of the agent and the shells.
  transcript_max_kib:
    name: Transcript size (KiB)
    description: >-
      The size at which a new file is begun, from 16 to 102400. The default is 1024.
  transcript_backups:
    name: Older transcripts
    description: >-
      How many older files are kept, from 0 to 20. The default is 2.
  image_keep_days:
    name: Keep images (days)
    description: >-
      From 1 to 3650. The default is 30.
  image_keep_mib:
    name: Keep images (MiB)
    description: >-
      Past this the oldest go, from 64 to 102400. The default is 256.
  changes_keep_days:
    name: Keep changes (days)
    description: >-
      How long Change Desk can undo a change, from 1 to 3650. The default is 30.
  changes_keep_mib:
    name: Keep changes (MiB)
    description: >-
      Past this the oldest go, from 1 to 102400. The default is 200.
  changes_exclude:
    name: Files that Change Desk ignores
    description: >-
      Patterns, such as www/snapshots/*.
  dashboard_check:
    name: Dashboard check
    description: >-
      Let the agent photograph dashboards with ha-screenshot. It installs Chromium on first use.
  claude_desktop:
    name: Claude Desktop (experimental)
    description: >-
      Add a Desktop tab, which installs Claude's desktop app on first use. It is untried with the
      real app, and needs 1.5 GB of free memory and 3 GB of disk.
  monitor:
    name: Health monitor
    description: >-
      Watch logs, repairs and unavailable entities. It calls no model.
  monitor_interval_minutes:
    name: Monitor interval (minutes)
    description: >-
      From 1 to 1440. The default is 5.
