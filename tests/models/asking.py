from langgraph_app import run_with_contract
from langgraph_app.core.agent_contracts import Contract, Stage
from langgraph_app.core.ports import Ask, Prompt
from langgraph_app.core.state import ContractState

CONTRACT = Contract(name="stage", owner="us", purpose="Test.", kind="model", role="writer")


async def ask(services, reply, user="Say something.", **asked):
    """One request under a contract: its reply, and the stage's record."""
    values = []

    async def work(state, ports):
        values.append(await ports.ask(Ask(Prompt("Be brief.", user), reply, **asked)))

    changes = await run_with_contract(Stage(CONTRACT, work), ContractState(), services)
    return values[0], changes["trail"][0]
