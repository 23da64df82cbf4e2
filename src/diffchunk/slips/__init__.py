"""The checks for what is often left behind by mistake: disabled tests, debugging code and files of secrets."""
