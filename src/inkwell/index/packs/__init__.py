"""A large index's rows as arrays in files that never change, which all processes map and so share.

A pack covers the rows up to some number. Later rows are its tail, and are read from SQLite. docs/search.md has more.
"""
