"""The stages of the page graph, each with its contract.

In order: `inventory`, `planning`, `copy` (`stepwise` for small models), `design`, and `publishing`,
whose gate calls `inspection`.
"""
