"""One memory in one folder. Knows nothing of tenants."""
