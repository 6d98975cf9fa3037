"""The contract layer: what a stage declares, the runner that enforces it, budgets and the trail.

It does no I/O and does not import LangGraph. Only `state.py` knows about articles.
"""
