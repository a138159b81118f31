"""The interpreters in which SDKs run, and the managed environments that uv builds for them."""
