"""Chunks as text, in each format."""
