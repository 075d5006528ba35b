"""docs/commands.md keeps up with the command line."""

import re

import pytest

from pagefront_cli.main import main
from tests.support.serving import ROOT

SECTIONS = dict(re.findall(r"(?ms)^## (.+?)\n(.*?)(?=^## |\Z)", (ROOT / "docs/commands.md").read_text()))


@pytest.mark.parametrize("name", main.commands)
def test_every_option_is_described_under_its_command_or_with_the_shared_ones(name):
    described = re.findall(r"--[a-z-]+", SECTIONS[name] + SECTIONS["Which folder"] + SECTIONS["Which stack"])
    options = {flag for each in main.commands[name].params for flag in each.opts + each.secondary_opts}
    assert {flag for flag in options if flag.startswith("--")} <= set(described)
