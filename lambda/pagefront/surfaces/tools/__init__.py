"""The tools, each in a module of its own. `offer` says which of them a site has."""
