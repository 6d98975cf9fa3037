from langgraph_app.cli.main import main

main(prog_name="copydesk")
