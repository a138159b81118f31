"""Tracing of a failing run and its neighbours, in the SDK's interpreter. See docs/localization.md."""
