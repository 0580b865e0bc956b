"""`--workers`: a small supervisor holds the port, and hands each connection to one of several servers."""
