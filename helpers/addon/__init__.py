"""What our container does around the server: its home, its packages and the user's script."""
