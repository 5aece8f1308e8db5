"""A picture of the page for the operator, with every field, plate and name covered."""

from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from domain.errors import Stop
from tools.browser.stage import Stage
from tools.job import Mode
from tools.matching.cars import plate_holders

MAX_SCREENSHOTS = 3
_VEILED = (
    "[data-parkmend-veil], textarea, input:not([type=button], [type=submit], [type=image], [type=radio])"
)


async def take_screenshot(stage: Stage) -> None:
    job = stage.job
    if job.mode is not Mode.RECOVER or len(job.screenshots) >= MAX_SCREENSHOTS:
        return
    # The picture is a courtesy, and must never cost the ticket its result.
    with suppress(PlaywrightError, Stop):
        view = await stage.screen.look()
        private = {*plate_holders(view), *(node for node, text in view.texts if job.redact(text) != text)}
        private |= {select for node in private if (select := node.closest("select"))}
        for pane in view.panes:
            if veiled := [node for node in private if node.pane is pane]:
                await stage.screen.tell(veiled[0], "veil", ids=[node.id for node in veiled])
        page = stage.session.page
        masks = [frame.locator(_VEILED) for frame in page.frames]
        image = await page.screenshot(type="jpeg", quality=55, mask=masks, mask_color="#9aa3af", timeout=3000)
        job.screenshots.append((stage.gate.step, image))
