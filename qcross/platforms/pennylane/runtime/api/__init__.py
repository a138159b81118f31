"""PennyLane's public API, for API fuzzing."""
