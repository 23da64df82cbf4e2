"""Long work: child processes, and saying how far it is."""
