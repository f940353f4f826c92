"""Checks that this machine can run the agents, and that they are protected on it."""
