"""The entries and properties of Aer, the primitives and result post-processing."""
