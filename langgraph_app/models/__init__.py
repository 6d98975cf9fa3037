"""Calls to models: the routing table, providers, retries, the repair ladder, local models."""
