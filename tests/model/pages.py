"""Changes to a practice portal's pages, and scripts that point where a test says."""

from sandbox.standins.model import call
from sandbox.standins.operators import competent, elements_of


def rewrite(portal, *pairs):
    """From now on, each text is replaced wherever the portal sends it."""
    answer = portal._answer

    def rewritten(request, route):
        response = answer(request, route)
        for old, new in pairs:
            response.body = response.body.replace(old.encode(portal.CHARSET), new.encode(portal.CHARSET))
        return response

    portal._answer = rewritten


def ref(asked, role, text="", nth=0):
    return [each.ref for each in elements_of(asked.page) if each.role == role and text in each.text][nth]


def first_tries(agent, *moves, then=competent):
    """That agent makes these moves first. Each is a function of what it was asked."""

    def script(asked):
        if asked.agent != agent:
            return competent(asked)
        return moves[len(asked.calls)](asked) if len(asked.calls) < len(moves) else then(asked)

    return script


def gives_up(asked):
    return call("reply", status="stuck")
