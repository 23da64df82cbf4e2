"""Repositories: the only importer of pygit2, and the only caller of the git program."""
