"""The git hooks: installing them, the script that git runs, and what each one reviews."""
