"""The stages of the landing page."""
