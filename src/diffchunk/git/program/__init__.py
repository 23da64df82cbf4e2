"""The engine for what libgit2 gets wrong: the git program."""
