"""Who refers to what: one index over YAML, templates, dashboards, helpers and energy settings."""
