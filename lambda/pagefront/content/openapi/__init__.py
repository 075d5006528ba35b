"""Reads an OpenAPI description as one page for each operation."""
