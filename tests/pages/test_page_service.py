import asyncio
import io
import zipfile

from langgraph_app.pages import service as pages
from langgraph_app.pages.state import PageBrief
from langgraph_app.service import runs
from langgraph_app.service.page_wiring import get_page_graph
from langgraph_app.storage.location import home


async def until(condition):
    async with asyncio.timeout(180):
        while not await condition():  # noqa: ASYNC110 - another process is the one to wait for
            await asyncio.sleep(0.1)


async def test_a_page_through_the_api(api_client, working, cycle_shop, photograph):
    client = await api_client("writer")
    image = await client.post("/v1/pages/images", files={"file": ("shop.jpg", photograph())})
    made = await client.post(
        "/v1/pages", json={"description": cycle_shop, "images": [image.json()]}
    )
    run = made.json()["run_id"]
    await client.get(f"/v1/runs/{run}/events")

    preview = await client.get(f"/v1/pages/{run}/preview")
    assert preview.headers["Content-Security-Policy"].startswith("sandbox;")
    assert 'src="data:image/webp' in preview.text and "assets/" not in preview.text
    export = await client.get(f"/v1/runs/{run}/export", params={"format": "zip"})
    files = zipfile.ZipFile(io.BytesIO(export.content))
    assert {"index.html", "page.json", image.json()["file"]} <= set(files.namelist())

    page = (await client.get(f"/v1/pages/{run}")).json()
    rendered = await client.post("/v1/pages/render", json=page)
    assert rendered.json()["html"] == files.read("index.html").decode()
    page["sections"][0]["href"] = "javascript:go()"
    assert (await client.post("/v1/pages/render", json=page)).status_code == 422

    stranger = await api_client("admin", "other")
    assert (await stranger.get(f"/v1/pages/{run}/preview")).status_code == 404


async def test_a_run_killed_half_way_is_finished_by_another_worker(
    service, operator, simulator, start_command, cycle_shop
):
    (home() / "copydesk.toml").write_text("[service]\nlease_seconds = 3\n")
    simulator.script.fault("hang", "page_copy", times=1)
    first = start_command("worker")
    run = await runs.create(service, operator, PageBrief(description=cycle_shop), for_workers=True)

    async def all_but_one_section_is_kept():
        return len(await service.database.rows("select 1 from calls")) == 2 + 5

    async def has_ended():
        return not (await runs.get(service, operator, run.run_id)).active

    await until(all_but_one_section_is_kept)
    first.kill()
    before = len(simulator.script.asked)
    start_command("worker")
    await until(has_ended)

    assert len((await pages.page_of(service, operator, run.run_id)).sections) == 6
    again = [question.task for question in simulator.script.asked[before:]]
    assert again == ["page_copy_section", "page_design_looks"]


async def test_the_graph_runs_alone_on_anthropics_wire(simulator, monkeypatch, cycle_shop):
    from langgraph.checkpoint.memory import InMemorySaver

    monkeypatch.setenv("COPYDESK_MODEL", "anthropic:simulated")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", simulator.url.removesuffix("/v1"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    brief = {"description": cycle_shop, "custom": ["A list of what we do"]}
    config = {"configurable": {"thread_id": "one"}}
    result = await get_page_graph(InMemorySaver()).ainvoke({"brief": brief}, config)
    assert result["publication"].record.repairs == ()
    assert len(result["page"].sections) == 7
