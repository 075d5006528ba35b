"""What a CDN needs in order to serve Pagefront. The stack and the commands share it; no handler does."""
