"""The dashboard check: what a dashboard looks like in a browser, and what is broken on it."""
