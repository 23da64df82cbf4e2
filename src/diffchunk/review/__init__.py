"""Reviewing a change before it is merged or pushed: checks, a reviewer and a report."""
