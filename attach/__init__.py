"""The SSH attach helper, and what writes it into the config folder."""
