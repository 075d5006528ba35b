"""JSON-RPC and MCP rules. No I/O, and the standard library only: the edge function runs this too.

Comments cite MCP's specification as "page § section". The revision is 2026-07-28 unless one is named.
"""
