"""The MCP server, which offers the functions of `helpers.house` as tools."""
