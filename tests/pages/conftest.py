import pytest


@pytest.fixture(autouse=True)
def entailment_model(meaning):
    """The page's checks use it, so it is fetched before a test is set offline."""
