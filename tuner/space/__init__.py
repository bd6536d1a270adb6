"""Expressions, and the spaces of configurations that they describe."""
