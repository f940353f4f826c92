"""Claude Desktop on a virtual screen. It is experimental, and untried with the real app."""
