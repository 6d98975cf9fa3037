"""Postgres: the pool and migrations, the embedded server, and the SQL for each group of tables.

A function whose name ends in `_sql` returns a statement, for its caller to run under a lease.
"""
