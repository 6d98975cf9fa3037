import click


@click.command("simulate")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes a free port.")
@click.option(
    "--latency", is_flag=True, help="Be as slow as a hosted model: 0.5 s, then 60 tokens/s."
)
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="KIND[:TIMES][@TASK]",
    help="Give a bad reply, such as cut_off, 429:3 or refusal:always@planner. Repeatable.",
)
def command(port: int, latency: bool, faults: tuple[str, ...]) -> None:
    """Serve a stand-in model on loopback, for tests and benchmarks."""
    from langgraph_app.core.errors import BadInput
    from langgraph_app.testing.script import Script
    from langgraph_app.testing.simulator import HOSTED, Latency, Simulator

    script = Script(remember=False)
    for fault in faults:
        named, _, task = fault.partition("@")
        kind, _, times = named.partition(":")
        if not (times in ("", "always") or times.isdecimal()):
            raise BadInput(
                f"--fault {fault}: {times} is no count.", remedy="Use a number or always."
            )
        script.fault(
            kind, *filter(None, [task]), times=None if times == "always" else int(times or 1)
        )
    simulator = Simulator(script, HOSTED if latency else Latency())
    try:
        server, listener = simulator.server(port)
    except OSError as error:
        raise BadInput(f"Port {port} cannot be used: {error}.", remedy="Choose another.") from error
    click.echo(f"OPENAI_BASE_URL={simulator.url} COPYDESK_MODEL=openai:simulated")
    server.run([listener])
