"""Access, the socket and thin HTTP handlers."""
