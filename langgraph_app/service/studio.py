"""What `langgraph.json` serves. Studio brings its own checkpointer."""

from langgraph_app.service.articles import get_compiled_graph

graph = get_compiled_graph()
