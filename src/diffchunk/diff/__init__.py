"""The diff model and its one grammar. Nothing here decides where bytes come from."""
