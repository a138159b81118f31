"""The types that are stored, or sent between the coordinator and its workers."""
