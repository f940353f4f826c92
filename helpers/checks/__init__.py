"""The rules by which a configuration is judged, for Change Desk, the audit and the saving tools."""
