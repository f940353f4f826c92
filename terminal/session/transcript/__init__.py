"""A readable, masked log of the agent, the shells and dispatches."""
