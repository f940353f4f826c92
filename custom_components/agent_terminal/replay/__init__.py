"""Replay: what an automation would have done on the recorded history.

The modules here run in Core, and only read. `engine` is a process of its own, which asks them.
"""
