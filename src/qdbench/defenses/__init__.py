"""Detecting defenses. They return checks and run nothing."""
