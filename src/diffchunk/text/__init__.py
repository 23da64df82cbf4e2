"""Text that comes from users or goes to them."""
