"""Exact simulation."""
