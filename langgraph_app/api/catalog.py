"""The catalog."""

from fastapi import APIRouter

from langgraph_app.api.asking import TheCaller, TheService
from langgraph_app.catalog.catalog import Listing

router = APIRouter(tags=["catalog"])


@router.get("/catalog")
def read_catalog(service: TheService, _: TheCaller) -> Listing:
    """The templates, styles, verticals and platforms that a brief may name."""
    return service.toolkit.catalog.describe()
