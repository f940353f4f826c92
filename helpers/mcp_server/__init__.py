"""The MCP server: a thin skin on the house's operations."""
