"""The code that runs in the SDK's interpreter. See `qcross.runtime`."""
