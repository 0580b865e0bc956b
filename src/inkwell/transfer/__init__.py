"""Moves knowledge in and out: importers for other tools' formats, the archive, and the vault."""
