"""What one tree says about its code. It knows nothing of a change. docs/architecture.md walks through it."""
