"""Joins stages into LangGraph graphs: the article's own, and a user's graph put under contracts."""
