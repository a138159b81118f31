"""Runtime functions that test_inlining.py inlines."""
