"""Watches the health of the house. It only reads, and calls no model."""
