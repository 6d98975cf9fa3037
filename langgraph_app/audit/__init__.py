"""`copydesk check` and `copydesk verify`.

`checker` runs the gate's checks on anyone's draft, with `drafts`, `markup`, `links`, `sources`,
`judge` and `reports`. `verify` holds an article to its signed record, with `keys`.
"""
