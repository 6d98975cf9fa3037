from langgraph_app.service.access import Caller
from langgraph_app.service.settings import AppSettings
from langgraph_app.service.wiring import Service


def acting(database, workspace, local=True):
    """The first two arguments of a use case: default settings, and an admin of that workspace."""
    return Service(AppSettings(), database), Caller("Ada", "admin", workspace, local=local)
