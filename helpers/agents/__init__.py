"""One adapter per agent CLI. Nothing outside this package tells them apart."""
