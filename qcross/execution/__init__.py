"""Execution of SDK calls: environments, the fork server's client, the executor and services."""
