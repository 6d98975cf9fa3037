"""Pure functions from text to findings."""
