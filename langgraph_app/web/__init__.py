"""The desk: the web pages on which a team starts, reviews, edits and releases articles.

`app` mounts it, and `auth` checks each request. `briefs`, `runs`, `review`, `editor` and
`published` hold the routes, which call the use cases in `service`. `proof` and `diff` prepare
what the templates show, and `rendering` fills the templates in.
"""
