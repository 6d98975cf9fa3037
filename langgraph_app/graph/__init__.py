"""Stages joined into LangGraph graphs."""
