"""Pagefront: a site's markdown and Agent Skills as a read-only MCP server."""

__version__ = "0.4.0"
