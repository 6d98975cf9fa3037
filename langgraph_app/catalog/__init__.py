"""Templates, styles, verticals and platforms, as data."""
