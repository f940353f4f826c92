"""Tasks: headless runs of an agent, queued, saved and checked."""
