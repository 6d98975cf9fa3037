"""The checks on a landing page: invented facts, custom HTML and CSS, and the gate that runs all."""
