"""Build logs, and what to do about them."""
