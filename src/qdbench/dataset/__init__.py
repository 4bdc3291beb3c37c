"""The exported dataset: its columns, its writing, and the rebuilding of its circuits."""
