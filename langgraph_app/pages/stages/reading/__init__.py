"""Takes details out of a description, in the words that it has. No model is involved."""
