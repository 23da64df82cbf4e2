"""Paths and folders: the cache, the folders that a server may read, and users' path patterns."""
