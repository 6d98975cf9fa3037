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
@click.option(
    "--thinking", type=click.IntRange(0), default=0, metavar="TOKENS", help="In each call."
)
@click.option("--requests", type=click.IntRange(0), default=0, help="The most in a minute.")
@click.option("--new-schemas", type=click.IntRange(0), default=0, help="The most in a minute.")
@click.option("--one-at-a-time", is_flag=True, help="Other requests wait in silence.")
def command(
    port: int,
    latency: bool,
    faults: tuple[str, ...],
    thinking: int,
    requests: int,
    new_schemas: int,
    one_at_a_time: bool,
) -> None:
    """Serve a stand-in model on loopback, for tests and benchmarks."""
    from langgraph_app.core.errors import BadInput
    from langgraph_app.testing.script import Script
    from langgraph_app.testing.simulator import HOSTED, Latency, Limits, Simulator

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
    limits = Limits(
        thinking_tokens=thinking,
        requests=requests,
        new_schemas=new_schemas,
        one_at_a_time=one_at_a_time,
    )
    simulator = Simulator(script, HOSTED if latency else Latency(), limits=limits)
    try:
        server, listener = simulator.server(port)
    except OSError as error:
        raise BadInput(f"Port {port} cannot be used: {error}.", remedy="Choose another.") from error
    click.echo(f"OPENAI_BASE_URL={simulator.url} COPYDESK_MODEL=openai:simulated")
    server.run([listener])
