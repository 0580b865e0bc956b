"""What callers did: counted, logged and reported."""
