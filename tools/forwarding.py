"""One request to a portal, sent once, within limits of time and size.

It uses httpx's transport and not its client, which would write addresses to logs and traces. An address can
hold a session id or a plate.
"""

import asyncio
from contextlib import aclosing

import httpx


class NoReply(Exception):
    def __init__(self, why: str, *, left: bool = True, timed_out: bool = False) -> None:
        super().__init__(why)
        self.left = left  # False where no connection was made, so that the portal cannot have seen it.
        self.timed_out = timed_out


async def send_once(
    transport: httpx.AsyncBaseTransport, request: httpx.Request, seconds: float, max_bytes: int
) -> tuple[httpx.Response, bytes]:
    try:
        async with (
            asyncio.timeout(seconds),
            aclosing(await transport.handle_async_request(request)) as response,
        ):
            response.request = request
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > max_bytes:
                    raise NoReply(f"a reply of more than {max_bytes // 1_000_000} MB")
            return response, bytes(body)
    except TimeoutError:
        raise NoReply(f"no reply in {seconds:g} s", timed_out=True) from None
    except (httpx.HTTPError, OSError) as error:
        left = not isinstance(error, httpx.ConnectError)
        raise NoReply(f"no reply ({type(error).__name__})", left=left) from None
