from agents.context import Context
from agents.state import State, Update
from agents.steps.ending import step
from domain.diagnosis import Difference, Kind


@step("search")
async def search(state: State, context: Context) -> Update:
    read = await fresh_read(context)
    if state.unlisted:
        why = "it lists no car where the page does"
        context.job.missing.append(
            Difference(kind=Kind.API_CHANGED, step="search", what="call broken", after=why)
        )
    return {**read, "unlisted": False}


async def fresh_read(context: Context) -> Update:
    """Finds the car from the start, and reads its discounts."""
    portal = await context.route.portal()
    visit = await portal.search()
    rows = await portal.read()
    return {"visit": visit.entered.clock if visit.entered else "", "rows": rows, "rows_are_fresh": True}
