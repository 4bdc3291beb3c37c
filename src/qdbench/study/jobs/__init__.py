"""One module for each kind of job. Its `run` takes inputs, outputs and settings."""
