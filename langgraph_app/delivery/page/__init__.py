"""Renders a landing page."""
