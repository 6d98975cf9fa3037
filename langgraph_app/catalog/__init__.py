"""Templates, styles, verticals and platforms: their YAML files, and the rules that they give."""
