"""Reads the pages of a built site. No script is run, and nothing is fetched."""
