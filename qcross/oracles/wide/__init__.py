"""Equivalence checking of programs that are too wide to simulate. See docs/equivalence.md."""
