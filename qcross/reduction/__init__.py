"""Reduction of a program to the smallest one that satisfies a predicate."""
