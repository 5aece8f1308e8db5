from agents.context import Context
from agents.state import State, Update
from agents.steps.ending import step


@step("search")
async def search(state: State, context: Context) -> Update:
    return await fresh_read(context)


async def fresh_read(context: Context) -> Update:
    """Finds the car from the start, and reads its discounts."""
    portal = await context.route.portal()
    visit = await portal.search()
    rows = await portal.read()
    return {"visit": visit.entered.clock if visit.entered else "", "rows": rows, "rows_are_fresh": True}
