"""Use cases shared by every entry point, the worker, and the wiring."""
