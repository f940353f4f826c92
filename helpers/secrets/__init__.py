"""What is secret: which files are stores of secrets, and what to mask in a text."""
