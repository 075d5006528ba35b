"""From CDK context to a stack."""

from difflib import get_close_matches
from typing import Any

import aws_cdk as cdk

from pagefront_cdk.bundling import BundlingError
from pagefront_cdk.settings import DECLARED, OF_THE_STACK, SettingError, context_key
from pagefront_cdk.stack import PagefrontStack

NAMES = {context_key(name): name for name in (*DECLARED, *OF_THE_STACK)}


def add_stack(app: cdk.App, account: str | None = None) -> PagefrontStack:
    """Adds the stack that the app's context describes, or exits with one line that says why not."""
    try:
        given = _settings_in(app.node.get_all_context())
        name, region = (
            each.value_of(key, given.pop(key, each.default)) for key, each in OF_THE_STACK.items()
        )
        # Every reference between the two stacks is weak already. Without this, CDK warns that it is not.
        cdk.CrossStackReferences.of(app).consume(cdk.ReferenceStrength.WEAK)
        return PagefrontStack(app, name, account=account, region=region, **given)
    except (SettingError, BundlingError) as error:
        raise SystemExit(f"pagefront: {error}") from None


def _settings_in(context: dict[str, Any]) -> dict[str, Any]:
    """Context is shared with CDK and other libraries, so only a key that is nearly ours is an error."""
    by_lower_case = {key.lower(): key for key in NAMES}
    for key in sorted(context.keys() - NAMES.keys()):
        # Such as stack for stackName, or email for alarmEmail.
        shortened = [ours.lower() for ours, name in NAMES.items() if key.lower() in name.split("_")]
        if close := get_close_matches(key.lower(), by_lower_case, n=1, cutoff=0.8) or shortened:
            raise SettingError(f"{key} is not a setting; did you mean {by_lower_case[close[0]]}?")
    return {name: context[key] for key, name in NAMES.items() if key in context}
