from agents.context import Context
from agents.state import State, Update
from agents.steps.ending import step


@step("login")
async def login(state: State, context: Context) -> Update:
    portal = await context.route.portal()
    await portal.login(again=state.logged_out)
    return {"restart": False, "logged_out": False}
