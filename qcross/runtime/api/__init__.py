"""API fuzzing inside an SDK's interpreter: the inventory, script generation and checks. See docs/api-fuzzing.md."""
