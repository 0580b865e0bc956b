"""Time, memory and quality against the size of a memory."""
