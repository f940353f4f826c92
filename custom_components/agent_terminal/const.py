"""Names that the integration's parts share."""

DOMAIN = "agent_terminal"
TITLE = "Agent Terminal"
AGENTS = ["codex", "claude"]
ENDED = ["completed", "needs_input", "failed", "cancelled", "interrupted"]
STATUSES = ["queued", "running", *ENDED]
