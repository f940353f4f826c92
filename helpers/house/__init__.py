"""What the house holds, and safe ways to change it."""
