"""What the attach helper's curl talks to, over the socket in the config folder."""
