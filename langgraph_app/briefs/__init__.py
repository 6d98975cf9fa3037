"""Reads briefs as people write them: from a file, a sheet of many, or a form."""
