"""One module a stage. None imports another, LangGraph or a provider."""
