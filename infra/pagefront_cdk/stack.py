"""One site as a stack of its own, with the outputs that its owner and the command line need."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import aws_cdk as cdk
from constructs import Construct

from pagefront_cdk.settings import DECLARED, SettingError, Settings
from pagefront_cdk.site import Pagefront

_DESCRIPTION = "Pagefront: a public, read-only MCP server for a site's pages and skills"


class StackSettings(Settings, total=False):
    """Pagefront's settings, and the keyword arguments of any stack."""

    analytics_reporting: bool | None
    cross_region_references: bool | None
    description: str | None
    env: cdk.Environment | Mapping[str, Any] | None
    notification_arns: Sequence[str] | None
    permissions_boundary: cdk.PermissionsBoundary | None
    property_injectors: Sequence[cdk.IPropertyInjector] | None
    suppress_template_indentation: bool | None
    synthesizer: cdk.IStackSynthesizer | None
    tags: Mapping[str, str] | None
    termination_protection: bool | None


class PagefrontStack(cdk.Stack):
    """A stack with one `Pagefront` in it, as `site`."""

    def __init__(
        self,
        scope: Construct,
        construct_id: str,
        *,
        stack_name: str | None = None,
        region: str | None = None,
        account: str | None = None,
        **settings: Unpack[StackSettings],
    ) -> None:
        ours: dict[str, Any] = dict(settings)
        of_any_stack = StackSettings.__optional_keys__ - DECLARED.keys()
        options = {name: ours.pop(name) for name in settings if name in of_any_stack}
        if options.get("env") is None:
            options["env"] = cdk.Environment(account=account, region=region or "us-east-1")
        elif region or account:
            raise SettingError("env has the region and the account, so pass either it or them")
        options.setdefault("description", _DESCRIPTION)
        super().__init__(scope, construct_id, stack_name=stack_name, **options)
        self.pagefront_options = options  # For the site's stacks in us-east-1.
        self.site = Pagefront(self, "Site", **ours)
        for name, output in self.site.outputs.items():
            output.override_logical_id(name)
