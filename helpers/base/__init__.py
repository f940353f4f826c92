"""Folders, options, errors and atomic files."""
