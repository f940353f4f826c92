"""Escapes a notification's text for Android's Companion app."""

import re

# It reads HTML, takes a backslash and `n` for a line break, and `:name:` for an emoji.
MARKUP = re.compile(r"[&<>\\:]")
COLLAPSED_SPACE = re.compile(r"(?<![^ \n]) ")  # at the start of a line, or after another


def escape(text: str) -> str:
    """Return what the app must be sent in order to show `text`."""
    return MARKUP.sub(lambda found: f"&#{ord(found[0])};", COLLAPSED_SPACE.sub("\xa0", text))
