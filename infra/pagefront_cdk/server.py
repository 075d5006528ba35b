"""The MCP server and its function URL."""

from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from pagefront.protocol.routes import Mount
from pagefront_cdk.bundling import SERVER
from pagefront_cdk.functions import bundle_for, regional_function
from pagefront_cdk.settings import Settings, for_handler


class Server(Construct):
    """`origin_secret` is None with the edge, where origin access control guards the URL."""

    def __init__(
        self, scope: Construct, construct_id: str, *, releases: s3.IBucket, mount: Mount, settings: Settings
    ) -> None:
        super().__init__(scope, construct_id)
        self.bundle = bundle_for(self, SERVER)
        self.function = regional_function(
            self,
            self.bundle,
            description="Pagefront: answers MCP and GET requests from the live release",
            environment={
                "PAGEFRONT_RELEASE_BUCKET": releases.bucket_name,
                "PAGEFRONT_SETTINGS": for_handler("server", settings, **mount.to_json()),
            },
            memory_mb=settings["memory_size"],
            disk_mb=2048,
            # After the server gives up on S3, and before CloudFront gives up on the server (30 s).
            seconds=25,
            log_retention_days=settings["log_retention_days"],
            max_concurrency=settings["max_concurrency"],
        )
        # CloudFront can sign a POST only if the edge function hashes its body. Without that, the URL
        # has to be open, and a header that only CloudFront knows keeps others out.
        self.origin_secret = None if settings["edge"] else self._demand_a_secret()
        auth = lambda_.FunctionUrlAuthType
        self.url = self.function.add_function_url(auth_type=auth.AWS_IAM if settings["edge"] else auth.NONE)

    def _demand_a_secret(self) -> secretsmanager.Secret:
        secret = secretsmanager.Secret(
            self,
            "OriginSecret",
            description="Pagefront: the header by which the server knows CloudFront",
            generate_secret_string=secretsmanager.SecretStringGenerator(
                exclude_punctuation=True, password_length=48
            ),
        )
        # The template holds a reference, which CloudFormation resolves at the deploy.
        self.function.add_environment("PAGEFRONT_ORIGIN_SECRET", secret.secret_value.unsafe_unwrap())
        return secret
