"""The gate table as SDK objects. `bloqs.ext.cirq` and `bloqs.ext.pyquil` each import their SDK."""
