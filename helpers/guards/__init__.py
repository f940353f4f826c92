"""Decides which of the model's tool calls run unasked, and masks what they return."""
