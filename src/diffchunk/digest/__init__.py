"""The digest: what a careful reviewer must read, once, and an account of the rest. docs/digest.md describes it."""
