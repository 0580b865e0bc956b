"""The operations on teams, keys and people. The console, the admin API and the commands all run these."""
