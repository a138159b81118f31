"""Converts an API script to the straight-line statements that lead to its failure, by interpreting it."""
