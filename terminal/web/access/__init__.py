"""Who gets in: by token, as a proven administrator through ingress, or with an SSH key."""
