"""The mutation benchmark of localization and grouping. See docs/grouping.md."""
