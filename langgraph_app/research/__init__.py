"""Reading documents, the index and the retrievers."""
