"""pytket's public API, for API fuzzing."""
