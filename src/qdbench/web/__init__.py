"""The test workbench: pages over the public API."""
