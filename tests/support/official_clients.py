"""Each official client lists and calls a collection and a prompt, and tells what it saw in the same form."""

import asyncio
import json

import pytest
from mcp import Client

from tests.support.serving import ROOT, node_program, run


def python_client(url, mode, tool, prompt):
    async def use():
        async with Client(url, mode=mode) as client:
            return {
                "version": client.protocol_version,
                "tools": [each.name for each in (await client.list_tools()).tools],
                "prompts": [each.name for each in (await client.list_prompts()).prompts],
                "found": (await client.call_tool(**tool)).structured_content,
                "text": (await client.get_prompt(**prompt)).messages[0].content.text,
            }

    return asyncio.run(asyncio.wait_for(use(), 60))


def typescript_client(url, mode, tool, prompt):
    node_program("the TypeScript client")
    calls = json.dumps({"tool": tool, "prompt": prompt})
    done = run("node", ROOT / "tests/clients/typescript_offers.mjs", url, mode, calls)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


EACH_CLIENT = pytest.mark.parametrize("client", [python_client, typescript_client])
ERAS = {"auto": "2026-07-28", "legacy": "2025-11-25"}
