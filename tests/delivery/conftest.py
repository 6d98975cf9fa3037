import os
from contextlib import ExitStack
from functools import partial

import pytest

from tests.delivery import real_blogs
from tests.delivery.blogs import GhostBlog, WordPressBlog
from tests.delivery.servers import GhostStandIn, WordPressStandIn, serve

WORDPRESS = os.environ.get("TEST_WORDPRESS_DIR")
REAL = {
    "real wordpress": (real_blogs.wordpress, WORDPRESS),
    "real wordpress, plain links": (partial(real_blogs.wordpress, pretty=False), WORDPRESS),
    "real ghost": (real_blogs.ghost, os.environ.get("TEST_GHOST_DIR")),
}
STAND_INS = {
    "wordpress": (WordPressBlog, WordPressStandIn),
    "ghost": (GhostBlog, GhostStandIn),
}


@pytest.fixture(scope="session")
def real_blog(tmp_path_factory):
    """Starts each real blog when it is first asked for."""
    started = {}
    with ExitStack() as stack:

        def start(name):
            if not started:
                folder = tmp_path_factory.mktemp("mariadb")
                started["database"] = stack.enter_context(real_blogs.mariadb(folder))
            if name not in started:
                run, source = REAL[name]
                folder = tmp_path_factory.mktemp("blog")
                started[name] = stack.enter_context(run(source, folder, started["database"]))
            return started[name]

        yield start


@pytest.fixture(params=[*STAND_INS, *(name for name, (_, source) in REAL.items() if source)])
def blog(request, real_blog):
    """An empty blog."""
    if request.param in STAND_INS:
        editor, stand_in = STAND_INS[request.param]
        with serve(stand_in()) as url:
            yield editor(url, stand_in.secret)
    else:
        real = real_blog(request.param)
        for entry in real.posts():
            real.delete(entry)
        yield real
