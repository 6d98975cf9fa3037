"""Postgres: checkpoints, runs, calls, events and migrations."""
