"""Metamorphic relations, registered through entry points."""
