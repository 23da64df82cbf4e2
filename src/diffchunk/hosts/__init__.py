"""Pull requests. Only this package talks to a code host, and only through the user's own git, gh or glab."""
