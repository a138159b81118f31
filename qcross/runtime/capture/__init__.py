"""Extraction of circuits from a user's script or serialized file, in an SDK's interpreter."""
