"""Providers, the embedded runtime, metering and the repair ladder."""
