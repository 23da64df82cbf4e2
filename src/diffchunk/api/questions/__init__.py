"""What can be asked about a change beyond its lines: its code, its history and the files round it."""
