"""What to add to a distribution made elsewhere, in the shapes of CloudFront's API.

pagefront_cdk/behaviors.py declares the same for a distribution in the app. A test holds the two together.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import click

from pagefront.cdn import functions
from pagefront.protocol.routes import ORIGIN_HEADER, Mount, Route

# AWS's managed policies, which have these ids in every account.
_CACHING_DISABLED = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
_CACHING_OPTIMIZED = "658327ea-f89d-4fab-a63d-7e88639e58f6"
_ALL_VIEWER_EXCEPT_HOST = "b689b0a8-53d0-40ab-baf2-68738e2966ac"
_USER_AGENT_AND_REFERER = "acba4595-bd28-49b8-b9fe-13317c0390fa"

_READ = ("GET", "HEAD")
_ALL_METHODS = (*_READ, "OPTIONS", "PUT", "PATCH", "POST", "DELETE")
_SECRET = "ORIGIN_SECRET"


class Additions:
    """Origins, behaviours and a function. Where there are no `outputs`, each id is a name to fill in."""

    def __init__(self, function_url: str, mount: Mount, outputs: Mapping[str, str]) -> None:
        self._host = urlsplit(function_url).hostname or ""
        if self._host.endswith(".cloudfront.net"):
            raise click.BadParameter(
                "CloudFront may refuse one distribution behind another. Use the FunctionUrl of a stack "
                "that has distributionId.",
                param_hint="--origin",
            )
        self._mount = mount
        self._outputs = outputs
        self._has_edge = "OriginSecretArn" not in outputs
        self._routes = [route for route in mount.routes() if self._has_edge or route.kind != "lists"]

    def to_json(self) -> dict[str, Any]:
        origins = [self._server_origin()]
        if any(route.kind == "files" for route in self._routes):
            origins.append(self._files_origin())
        config = {
            "Origins": _listed(origins),
            "CacheBehaviors": _listed([self._behavior(route) for route in self._routes]),
        }
        if not self._mount.has("markdown"):
            return config
        return config | {
            # For the owner's behaviours that serve pages.
            "FunctionAssociations": self._associated("MarkdownFunctionArn", *functions.CALLS),
            "FunctionCode": functions.markdown(self._mount),
        }

    def notes(self) -> Iterator[str]:
        yield "Add Origins to your distribution's, and put CacheBehaviors before yours, in this order."
        if not self._outputs:
            yield "Replace each <Name> with that output of a stack that has distributionId, or pass --stack."
        if arn := self._outputs.get("OriginSecretArn"):
            yield (
                f"Replace <{_SECRET}> with what this prints: "
                f"aws secretsmanager get-secret-value --secret-id {arn} --region {arn.split(':')[3]} "
                "--query SecretString --output text"
            )
        if self._mount.has("markdown"):
            yield (
                "Give FunctionAssociations to each behaviour of yours that serves public pages. Where one "
                f"has a CloudFront Function on that event, keep it, set its runtime to {functions.RUNTIME}, "
                "put FunctionCode without its handler at the very top, and add one line to your handler, "
                "after any sign-in check or redirect:"
            )
            yield from (f"  {event}: {call}" for event, call in functions.CALLS.items())
            yield "It cannot be done on a behaviour that forwards Host, or has Lambda@Edge on a viewer event."

    def _id(self, output: str) -> str:
        return self._outputs.get(output, f"<{output}>")

    def _server_origin(self) -> dict[str, Any]:
        origin = self._origin("server", self._host) | {
            "CustomOriginConfig": {
                "HTTPPort": 80,
                "HTTPSPort": 443,
                "OriginProtocolPolicy": "https-only",
                "OriginSslProtocols": _listed(["TLSv1.2"]),
                # CloudFront's defaults, which an update must spell out.
                "OriginReadTimeout": 30,
                "OriginKeepaliveTimeout": 5,
            }
        }
        if self._has_edge:
            return origin | {"OriginAccessControlId": self._id("ServerAccessControlId")}
        header = {"HeaderName": ORIGIN_HEADER, "HeaderValue": f"<{_SECRET}>"}
        return origin | {"CustomHeaders": _listed([header])}

    def _files_origin(self) -> dict[str, Any]:
        return self._origin("files", self._id("FilesDomain")) | {
            "OriginPath": "/public",
            "S3OriginConfig": {"OriginAccessIdentity": ""},
            "OriginAccessControlId": self._id("FilesAccessControlId"),
        }

    def _origin(self, name: str, domain: str) -> dict[str, Any]:
        return {
            "Id": functions.origin_id(self._mount, name),
            "DomainName": domain,
            "OriginPath": "",
            "CustomHeaders": _listed([]),
        }

    def _behavior(self, route: Route) -> dict[str, Any]:
        behavior = {
            "PathPattern": route.path,
            "TargetOriginId": functions.origin_id(
                self._mount, "files" if route.kind == "files" else "server"
            ),
            "ViewerProtocolPolicy": "redirect-to-https",
            "AllowedMethods": _methods(_READ),
            "Compress": True,
            # The model has these as optional, but UpdateDistribution refuses a behaviour without them.
            "SmoothStreaming": False,
            "FieldLevelEncryptionId": "",
            "LambdaFunctionAssociations": _listed([]),
            "FunctionAssociations": _listed([]),
        }
        for_programs = {"ViewerProtocolPolicy": "https-only", "Compress": False}
        match route.kind:
            case "endpoint":
                behavior |= for_programs | {
                    "AllowedMethods": _methods(_ALL_METHODS),
                    "CachePolicyId": _CACHING_DISABLED,
                    "OriginRequestPolicyId": _ALL_VIEWER_EXCEPT_HOST,
                }
                if self._has_edge:
                    edge = {"EventType": "origin-request", "LambdaFunctionARN": self._id("EdgeVersionArn")}
                    behavior["LambdaFunctionAssociations"] = _listed([{**edge, "IncludeBody": True}])
            case "lists":
                behavior |= for_programs | {"CachePolicyId": self._id("ListsCachePolicyId")}
            case "files":
                behavior["CachePolicyId"] = _CACHING_OPTIMIZED
                behavior["ResponseHeadersPolicyId"] = self._id("FileHeadersPolicyId")
                if self._mount.path:
                    behavior["FunctionAssociations"] = self._associated("FilesFunctionArn", "viewer-request")
            case "document" | "mirrors":
                behavior["AllowedMethods"] = _methods((*_READ, "OPTIONS"))
                behavior["CachePolicyId"] = self._id("DocumentsCachePolicyId")
                behavior["OriginRequestPolicyId"] = _USER_AGENT_AND_REFERER
        if route.kind == "mirrors":
            behavior["FunctionAssociations"] = self._associated("MarkdownFunctionArn", "viewer-request")
        return behavior

    def _associated(self, output: str, *events: str) -> dict[str, Any]:
        return _listed([{"EventType": event, "FunctionARN": self._id(output)} for event in events])


def _methods(allowed: Sequence[str]) -> dict[str, Any]:
    return _listed(allowed) | {"CachedMethods": _listed(_READ)}


def _listed(items: Sequence[object]) -> dict[str, Any]:
    return {"Quantity": len(items), "Items": list(items)} if items else {"Quantity": 0}
