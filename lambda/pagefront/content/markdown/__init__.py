"""Reads markdown sources, without running a generator."""
