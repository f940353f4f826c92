"""The long-running server."""
