"""Second opinions from other models, each walled in with a scrubbed copy of the config folder."""
