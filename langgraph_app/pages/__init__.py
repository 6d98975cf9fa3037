"""Landing pages: their values, stages, checks, rendering and use cases."""
