"""Folders, options, errors, atomic files and redaction."""
