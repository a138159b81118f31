"""Test oracles, which check an SDK's output against the contract of the call."""
