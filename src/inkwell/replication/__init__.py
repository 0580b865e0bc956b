"""Several servers on one entries volume, kept in step through PostgreSQL."""
