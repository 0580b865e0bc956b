"""All that a caller can ask for. Each operation is declared once, and every entrance derives from that."""
