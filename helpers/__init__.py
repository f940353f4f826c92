"""Everything that works without the server."""
