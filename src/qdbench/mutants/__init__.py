"""Bugs: where they can go, what they are called, and what they really do."""
