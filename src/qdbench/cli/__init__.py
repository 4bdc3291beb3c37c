"""The `qdbench` command."""
