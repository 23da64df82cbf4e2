"""Reviewing a change before it is merged or pushed: checks, a reviewer, a report, and the git hooks."""
