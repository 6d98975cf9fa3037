"""What `langgraph.json` serves as the landing page. Studio brings its own checkpointer."""

from langgraph_app.service.page_wiring import get_page_graph

graph = get_page_graph()
