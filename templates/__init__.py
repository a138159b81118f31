"""Jinja templates, in one directory for each platform."""
