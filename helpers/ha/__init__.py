"""The Core and Supervisor clients, and Home Assistant's YAML."""
