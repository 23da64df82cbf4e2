"""Replies as the tools and commands give them: text that fits the budget."""
