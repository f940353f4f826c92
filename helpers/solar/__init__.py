"""Field tools for inverters, meters and batteries. Nothing here can write to a device."""
