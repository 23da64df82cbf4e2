"""The rest of a definition's story: its callers, callees, overrides, tests and history."""
