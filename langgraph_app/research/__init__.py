"""Turns sources into passages that can be searched and cited.

`files` and `uploads` find local sources, and `lookups` makes the outside calls, through `fetching`
and `retrievers`. `readers` parses each format into `elements`, and `passages` cuts those up.
`corpus` holds one run's documents, with `search` and `sql`.
"""
