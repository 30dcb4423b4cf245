"""The agent's tools, skills and MCP servers."""
