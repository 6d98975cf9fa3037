"""Sends a published article to a blog, a folder or a webhook.

To add a kind of target, name it in `settings.Kind` and call its module from `targets.deliver`.
For another blog, implement `blog.Blog`, as `ghost` and `wordpress` do.
"""
