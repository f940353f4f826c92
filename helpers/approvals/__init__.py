"""Requests for approval: one typed value, built from the tool call, for every place that asks."""
