"""admin.db: teams, keys, people, logins and the audit log."""
