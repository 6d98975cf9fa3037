"""Versioned prompt files, their loader and their lint."""
