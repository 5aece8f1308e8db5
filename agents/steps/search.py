from agents.context import Context
from agents.state import State, Update
from agents.steps.ending import step
from tools.api.empty_search import note_found_by_page


@step("search")
async def search(state: State, context: Context) -> Update:
    read = await fresh_read(context)
    if state.unlisted:
        note_found_by_page(context.job)
    return {**read, "unlisted": False}


async def fresh_read(context: Context) -> Update:
    """Finds the car from the start, and reads its discounts."""
    portal = await context.route.portal()
    visit = await portal.search()
    rows = await portal.read()
    return {"visit": visit.entered.clock if visit.entered else "", "rows": rows, "rows_are_fresh": True}
