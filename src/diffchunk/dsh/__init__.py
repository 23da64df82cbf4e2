"""Live cards in DeepSeek Harness: a thin plugin, its installer, and the worker that it asks."""
