"""The simulator and fakes, shipped for users' own tests."""
