"""What several stages share in making and mending text. These modules are not stages."""
