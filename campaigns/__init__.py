"""The presets that ship with QCross."""
