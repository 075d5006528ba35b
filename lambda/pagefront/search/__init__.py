"""The analyser, the index writer, and a search's stages, which index.py puts in order."""
