"""Exports and release targets."""
