"""The CloudFront distribution: which path goes where, and what is cached under which key."""

import aws_cdk as cdk
from aws_cdk import aws_cloudfront as cloudfront
from aws_cdk import aws_cloudfront_origins as origins
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_s3 as s3
from constructs import Construct

from pagefront.cdn import functions
from pagefront.protocol.exchange import STALE_SECONDS
from pagefront_cdk.domain import Domain
from pagefront_cdk.edge import Edge
from pagefront_cdk.server import Server
from pagefront_cdk.settings import Settings
from pagefront_cdk.us_east_1 import weak_reference

HTTPS_ONLY = cloudfront.ViewerProtocolPolicy.HTTPS_ONLY
TO_HTTPS = cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS


class Cdn(Construct):
    def __init__(
        self,
        scope: Construct,
        construct_id: str,
        *,
        site_name: str,
        server: Server,
        releases: s3.IBucket,
        edge: Edge | None,
        domain: Domain | None,
        settings: Settings,
    ) -> None:
        super().__init__(scope, construct_id)
        self._site_name = site_name
        self._settings = settings

        origin = self._server_origin(server)
        mcp = self._mcp(origin, edge)
        # Exact paths: /mcp* would also take /mcp/server-card, and a page named mcp-intro.
        behaviors = {"/mcp": mcp, "/mcp/": mcp, "/_files/*": self._files(releases)}
        if edge:
            behaviors["/_mcp/cached"] = self._lists(origin)
        self.distribution = cloudfront.Distribution(
            self,
            "Distribution",
            comment=f"Pagefront {site_name}",
            default_behavior=self._documents(origin),
            additional_behaviors=behaviors,
            http_version=cloudfront.HttpVersion.HTTP2_AND_3,
            domain_names=[domain.name] if domain else None,
            certificate=domain.certificate if domain else None,
            minimum_protocol_version=cloudfront.SecurityPolicyProtocol.TLS_V1_2_2021 if domain else None,
            web_acl_id=settings["web_acl_arn"],
        )
        releases.add_to_resource_policy(
            iam.PolicyStatement(
                principals=[iam.ServicePrincipal("cloudfront.amazonaws.com")],
                actions=["s3:GetObject"],
                resources=[releases.arn_for_objects("public/*")],
                conditions={"StringEquals": {"AWS:SourceArn": self.distribution.distribution_arn}},
            )
        )
        if domain:
            domain.point_at(self.distribution)
        self.base_url = f"https://{domain.name if domain else self.distribution.distribution_domain_name}"

    def _server_origin(self, server: Server) -> cloudfront.IOrigin:
        if server.origin_secret:
            headers = {"x-pagefront-origin": server.origin_secret}
            return origins.FunctionUrlOrigin(server.url, custom_headers=headers)
        control = cloudfront.FunctionUrlOriginAccessControl(
            self, "ServerAccess", origin_access_control_name=f"{self._site_name}-server"
        )
        return origins.FunctionUrlOrigin.with_origin_access_control(server.url, origin_access_control=control)

    def _mcp(self, origin: cloudfront.IOrigin, edge: Edge | None) -> cloudfront.BehaviorOptions:
        """POSTs, which CloudFront never caches."""
        return cloudfront.BehaviorOptions(
            origin=origin,
            viewer_protocol_policy=HTTPS_ONLY,
            allowed_methods=cloudfront.AllowedMethods.ALLOW_ALL,
            cache_policy=cloudfront.CachePolicy.CACHING_DISABLED,
            origin_request_policy=cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
            edge_lambdas=[self._on_origin_request(edge)] if edge else None,
            compress=False,
        )

    def _on_origin_request(self, edge: Edge) -> cloudfront.EdgeLambda:
        arn = weak_reference(edge.version.function_arn)
        return cloudfront.EdgeLambda(
            event_type=cloudfront.LambdaEdgeEventType.ORIGIN_REQUEST,
            function_version=lambda_.Version.from_version_arn(self, "EdgeVersion", arn),
            include_body=True,
        )

    def _lists(self, origin: cloudfront.IOrigin) -> cloudfront.BehaviorOptions:
        """The id-free results that the edge function fetches with a GET."""
        return cloudfront.BehaviorOptions(
            origin=origin,
            viewer_protocol_policy=HTTPS_ONLY,
            cache_policy=self._cache_policy(
                "lists",
                max(self._settings["tools_list_ttl"], self._settings["content_ttl"]),
                headers=["Mcp-Method", "MCP-Protocol-Version"],
            ),
            compress=False,
        )

    def _documents(self, origin: cloudfront.IOrigin) -> cloudfront.BehaviorOptions:
        """Mirrors, feeds and indexes. `Vary` does not split CloudFront's cache, so Accept is in the key."""
        return cloudfront.BehaviorOptions(
            origin=origin,
            viewer_protocol_policy=TO_HTTPS,
            # CloudFront refuses a method that is not allowed with 403, before any function runs.
            allowed_methods=cloudfront.AllowedMethods.ALLOW_ALL,
            function_associations=[self._on_viewer_request("WrongPath", functions.wrong_path("/mcp"))],
            cache_policy=self._cache_policy(
                "documents", self._settings["content_ttl"], headers=["Accept"], parameter="page", gzip=True
            ),
            # So that the log can name the client. It is not in the key.
            origin_request_policy=cloudfront.OriginRequestPolicy.USER_AGENT_REFERER_HEADERS,
        )

    def _on_viewer_request(self, name: str, code: str) -> cloudfront.FunctionAssociation:
        function = cloudfront.Function(
            self,
            name,
            function_name=f"{self._site_name}-{name.lower()}",
            code=cloudfront.FunctionCode.from_inline(code),
            runtime=cloudfront.FunctionRuntime.custom(functions.RUNTIME),
        )
        return cloudfront.FunctionAssociation(
            function=function, event_type=cloudfront.FunctionEventType.VIEWER_REQUEST
        )

    def _cache_policy(
        self,
        name: str,
        longest_ttl: int,
        *,
        headers: list[str],
        parameter: str | None = None,
        gzip: bool = False,
    ) -> cloudfront.CachePolicy:
        """The server's Cache-Control sets each lifetime. A minimum above 0 would override its no-store."""
        query = cloudfront.CacheQueryStringBehavior
        return cloudfront.CachePolicy(
            self,
            name.title(),
            cache_policy_name=f"{self._site_name}-{name}",
            min_ttl=cdk.Duration.seconds(0),
            default_ttl=cdk.Duration.seconds(0),
            # CloudFront serves an expired entry only until the maximum.
            max_ttl=cdk.Duration.seconds(longest_ttl + STALE_SECONDS),
            header_behavior=cloudfront.CacheHeaderBehavior.allow_list(*headers),
            query_string_behavior=query.allow_list(parameter) if parameter else query.none(),
            enable_accept_encoding_gzip=gzip,
        )

    def _files(self, releases: s3.IBucket) -> cloudfront.BehaviorOptions:
        """A release's public files. CDK's own helper for S3 would let CloudFront read the whole bucket."""
        control = cloudfront.S3OriginAccessControl(
            self, "FilesAccess", origin_access_control_name=f"{self._site_name}-files"
        )
        return cloudfront.BehaviorOptions(
            origin=origins.S3BucketOrigin.with_bucket_defaults(
                releases, origin_path="/public", origin_access_control_id=control.origin_access_control_id
            ),
            viewer_protocol_policy=TO_HTTPS,
            cache_policy=cloudfront.CachePolicy.CACHING_OPTIMIZED,
            response_headers_policy=self._file_headers(),
        )

    def _file_headers(self) -> cloudfront.ResponseHeadersPolicy:
        """Anyone may read a file, and no browser may run one: a skill can hold HTML or SVG."""
        return cloudfront.ResponseHeadersPolicy(
            self,
            "FileHeaders",
            response_headers_policy_name=f"{self._site_name}-files",
            cors_behavior=cloudfront.ResponseHeadersCorsBehavior(
                access_control_allow_origins=["*"],
                access_control_allow_methods=["GET", "HEAD"],
                access_control_allow_headers=["*"],
                access_control_expose_headers=["ETag"],
                access_control_allow_credentials=False,
                origin_override=True,
            ),
            security_headers_behavior=cloudfront.ResponseSecurityHeadersBehavior(
                content_type_options=cloudfront.ResponseHeadersContentTypeOptions(override=True),
                content_security_policy=cloudfront.ResponseHeadersContentSecurityPolicy(
                    content_security_policy="sandbox; default-src 'none'", override=True
                ),
            ),
        )
