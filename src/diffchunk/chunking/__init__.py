"""From an index to chunks: what is served, and how it is packed."""
