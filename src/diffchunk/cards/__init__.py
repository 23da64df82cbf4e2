"""Diff cards as HTML. Every text from outside passes through `markup.escape`."""
