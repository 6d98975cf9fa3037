"""The places that an article is released to."""
