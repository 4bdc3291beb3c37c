"""The files and commands of Muskit and Quito, written from their documented formats."""
