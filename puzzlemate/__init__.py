"""A real-time wearable assistant for jigsaw puzzles."""
