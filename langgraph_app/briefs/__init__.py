"""Reads briefs from files and sheets, as people write and save them."""
