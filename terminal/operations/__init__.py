"""What the panels and the integration can ask of the server. `table` lists it all."""
