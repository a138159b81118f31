"""Loading and calling a user's transform, in QCross's interpreter or in the one that `--python` names."""
