"""CloudFront takes edge functions and certificates from us-east-1 only."""

import aws_cdk as cdk
from constructs import Construct

REGION = "us-east-1"
# Of the options given to a PagefrontStack, those that hold in any region.
_SHARED_OPTIONS = (
    "analytics_reporting",
    "permissions_boundary",
    "synthesizer",
    "tags",
    "termination_protection",
)


def scope_in_us_east_1(scope: Construct, site_name: str) -> Construct:
    """`scope` itself if it is there already, and otherwise the site's second stack."""
    stack = cdk.Stack.of(scope)
    if stack.region == REGION:
        return scope
    stage = cdk.Stage.of(stack)
    assert stage, "a stack is always in an app or a stage"
    stack_id = f"{site_name}-global"
    if existing := stage.node.try_find_child(stack_id):
        assert isinstance(existing, cdk.Stack)
        return existing
    options = getattr(stack, "pagefront_options", {})
    return cdk.Stack(
        stage,
        stack_id,
        stack_name=stack_id,
        env=cdk.Environment(account=stack.account, region=REGION),
        description=f"Pagefront: the parts of {stack.stack_name} that CloudFront needs in {REGION}",
        **{name: options[name] for name in _SHARED_OPTIONS if name in options},
    )


def weak_reference(value: str) -> str:
    """Across stacks, a plain output. An export in use could not change with the edge's version."""
    return cdk.Stack.consume_reference(value, cdk.ReferenceStrength.WEAK)
