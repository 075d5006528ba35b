"""The fields that a revision adds to every result."""

from typing import Any

from pagefront.protocol.call import Call
from pagefront.protocol.versions import SERVER_INFO_KEY

# The skills extension (SEP-2640) gives its results these fields in every revision.
_SKILL_METHODS = ("skills/list", "skills/get", "resources/directory/read")


def complete(call: Call, result: dict[str, Any], server_info: dict[str, str], ttl: int) -> dict[str, Any]:
    if call.method == "ping":
        return result  # 2025-11-25 Ping: an empty result, which legacy clients check.
    result = {**result, "_meta": {SERVER_INFO_KEY: server_info}}
    if call.legacy and call.method not in _SKILL_METHODS:
        return result
    result["resultType"] = "complete"  # Overview § ResultType.
    # Caching § Cacheable Results. Every caller gets the same, so the scope is public.
    if call.method not in ("tools/call", "prompts/get"):
        result |= {"ttlMs": ttl * 1000, "cacheScope": "public"}
    return result
