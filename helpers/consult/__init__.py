"""Second opinions from other models, each in a sandbox with a masked copy of the config folder."""
