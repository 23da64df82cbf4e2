"""An open diff as text: its files, its chunks, and the part that one call is about."""
