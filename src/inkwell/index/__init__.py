"""The disposable SQLite index of one memory."""
