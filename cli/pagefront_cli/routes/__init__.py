"""pagefront routes."""
