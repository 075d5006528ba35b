"""From CDK context to a stack."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import aws_cdk as cdk

from pagefront_cdk.bundling import BundlingError
from pagefront_cdk.settings import DECLARED, OF_THE_STACK, SettingError, context_key
from pagefront_cdk.stack import PagefrontStack

# `distribution` takes an object, which context cannot hold.
NAMES = {context_key(name): name for name in (*DECLARED, *OF_THE_STACK) if name != "distribution"}
# An app may well have keys of its own that are like these, such as bucket or url. So a likeness only warns.
_COMMONPLACE = ("public", "distribution", "routes", "source", "config", "indexer", "github")


def add_stack(app: cdk.App, account: str | None = None) -> PagefrontStack:
    """Adds the stack that the app's context describes, or exits with one line that says why not."""
    try:
        context = app.node.get_all_context()
        doubts = list(_near_misses(context))
        given = {
            name: context[key]
            for key, name in NAMES.items()
            if key in context and not _is_theirs(key, context)
        }
        name, region = (
            each.value_of(key, given.pop(key, each.default)) for key, each in OF_THE_STACK.items()
        )
        # Every reference between the two stacks is weak already. Without this, CDK warns that it is not.
        cdk.CrossStackReferences.of(app).consume(cdk.ReferenceStrength.WEAK)
        stack = PagefrontStack(app, name, account=account, region=region, **given)
        for doubt in doubts:
            cdk.Annotations.of(stack).add_warning_v2("pagefront:nearMiss", doubt)
        return stack
    except (SettingError, BundlingError) as error:
        raise SystemExit(f"pagefront: {error}") from None


def _is_theirs(key: str, context: dict[str, Any]) -> bool:
    """No setting is a table, so one that is called config or routes is the app's own."""
    return key.startswith(_COMMONPLACE) and isinstance(context[key], dict)


def _near_misses(context: dict[str, Any]) -> Iterator[str]:
    """Context is shared with CDK and other libraries, so only a key that is nearly ours is remarked on."""
    distinctive = [key for key in NAMES if not key.startswith(_COMMONPLACE)]
    for key in sorted(context.keys() - NAMES.keys()):
        if meant := _nearest(key, distinctive):
            raise SettingError(f"{key} is not a setting; did you mean {meant}?")
        if meant := _nearest(key, list(NAMES)):
            yield f"{key} is not a setting of Pagefront's; did you mean {meant}?"


def _nearest(key: str, settings: list[str]) -> str | None:
    by_lower_case = {setting.lower(): setting for setting in settings}
    close = get_close_matches(key.lower(), by_lower_case, n=1, cutoff=0.8)
    # Such as stack for stackName, or email for alarmEmail.
    shortened = (setting for setting in settings if key.lower() in NAMES[setting].split("_"))
    return by_lower_case[close[0]] if close else next(shortened, None)
