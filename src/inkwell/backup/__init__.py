"""Backups of a data folder and its admin database, and their restoring."""
