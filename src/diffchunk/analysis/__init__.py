"""Answers that are worked out from a diff: categories, search and dependencies."""
