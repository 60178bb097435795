"""The calls as JSON lines: one request in, one reply out."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from .calls import Service
from .messages import REMOTE, UPLOAD_LIMIT, Refusal


def replies(service: Service, requests: BinaryIO) -> Iterator[str]:
    """Bots move before the next request is read."""
    while line := requests.readline(UPLOAD_LIMIT + 1):
        if line.strip():
            yield json.dumps(_reply(service, line))
            while line and not line.endswith(b"\n"):
                line = requests.readline(UPLOAD_LIMIT)
            while service.bots.move_all():
                pass
            service.store.close_idle()


def _reply(service: Service, line: bytes) -> dict[str, object]:
    tag = None
    try:
        if len(line) > UPLOAD_LIMIT:
            raise Refusal("too_large", f"A line may have at most {UPLOAD_LIMIT:,} bytes.")
        try:
            request = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise Refusal("usage", f"This line is not JSON: {error}.") from None
        tag = request.pop("id", None) if isinstance(request, dict) else None
        if not isinstance(request, dict) or not isinstance(request.get("call"), str):
            raise Refusal("usage", 'A request is an object that names its call, as in {"call": "catalogue"}.')
        return {"id": tag, "result": service.call(request.pop("call"), request).model_dump(mode="json", context=REMOTE)}
    except Refusal as refusal:
        return {"id": tag, **refusal.failure.model_dump(mode="json", context=REMOTE)}
