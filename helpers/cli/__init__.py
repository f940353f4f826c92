"""Thin command-line skins on the features."""
