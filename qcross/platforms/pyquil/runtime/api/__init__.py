"""PyQuil's public API, for API fuzzing. Nothing here uses quilc, a QVM or a client."""
