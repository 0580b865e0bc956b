"""The dashboard, which calls the REST API from the browser."""
