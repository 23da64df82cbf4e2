"""The usual engine: libgit2, through pygit2."""
