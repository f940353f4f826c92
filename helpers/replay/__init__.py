"""What an automation would have done. The integration replays it; this asks, and words it."""
