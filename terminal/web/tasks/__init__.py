"""Tasks and notifications, for the page and for the integration."""
