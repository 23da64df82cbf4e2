"""The tools. `catalog` declares each one, and the function that answers it stands in the file of its topic."""
