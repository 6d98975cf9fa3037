"""What happens to a published article: `exports` makes files, and `release` sends it to targets."""
