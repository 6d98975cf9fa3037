"""Values, contracts and the runner. No I/O."""
