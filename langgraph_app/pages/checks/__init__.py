"""What a landing page is held to."""
