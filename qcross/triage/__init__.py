"""Triage converts failures to findings: isolation, attribution, reduction, localization and confirmation."""
