"""The PDF export."""
