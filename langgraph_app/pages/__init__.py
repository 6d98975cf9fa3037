"""Landing pages: a second pipeline, registered in `service.wiring.PIPELINES`.

`page` and `state` hold the values, `stages` and `graph` make a page, `checks` guard it, and `theme`
and `rendering` draw it. `service`, `forms` and `files` are what the API, desk and CLI call.
"""
