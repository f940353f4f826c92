"""Checkpoints of the config folder, undo, and the check that a change is safe."""
