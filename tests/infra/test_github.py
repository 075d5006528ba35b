"""Whom the GitHub role trusts. The rehearsal runs the commands under its policy."""

import pytest

from tests.infra.shapes import SHAPES
from tests.rehearsal import iam
from tests.rehearsal.synth import ACCOUNT, new_app, synthesize
from tests.rehearsal.template import Deployment

ISSUER = "token.actions.githubusercontent.com"
PROVIDER = f"arn:aws:iam::{ACCOUNT}:oidc-provider/{ISSUER}"


def role_of(deployment):
    return deployment.named(deployment.outputs["GithubRoleArn"])


def trust_of(deployment):
    [statement] = role_of(deployment).properties["AssumeRolePolicyDocument"]["Statement"]
    assert statement["Action"] == "sts:AssumeRoleWithWebIdentity"
    return statement["Principal"]["Federated"], statement["Condition"]


def test_the_role_trusts_one_subject_through_a_provider_of_its_own():
    deployment = Deployment(synthesize(**SHAPES["github"]))
    provider, condition = trust_of(deployment)
    assert deployment.named(provider).properties["Url"] == f"https://{ISSUER}"
    subject = SHAPES["github"]["githubSubject"]
    assert condition == {"StringEquals": {f"{ISSUER}:aud": "sts.amazonaws.com", f"{ISSUER}:sub": subject}}


def test_the_accounts_provider_is_used_and_a_wildcard_stays_within_the_repository():
    deployment = Deployment(
        synthesize(githubSubject="repo:a/b:ref:refs/tags/*", githubOidcProviderArn=PROVIDER)
    )
    provider, condition = trust_of(deployment)
    assert (provider, deployment.all("IAM::OIDCProvider")) == (PROVIDER, [])
    assert condition["StringLike"] == {f"{ISSUER}:sub": "repo:a/b:ref:refs/tags/*"}


def test_the_role_cannot_change_a_release_or_read_what_is_in_one():
    deployment = Deployment(synthesize(**SHAPES["github"]))
    statements = iam.statements_on(deployment, role_of(deployment))
    releases = f"arn:aws:s3:::{deployment.outputs['ReleaseBucket']}"
    for key in ("current.json", "releases/1/report.json", "public/_files/1/a"):
        for action in ("s3:PutObject", "s3:DeleteObject"):
            assert not iam.allows(statements, action, f"{releases}/{key}")
    for key in ("releases/1/pack", "cache/1/parsed.sqlite"):
        assert not iam.allows(statements, "s3:GetObject", f"{releases}/{key}")


@pytest.mark.parametrize(
    "context",
    [
        *({"githubSubject": each} for each in ("*", "repo:*", "repo:a/*:*", "repo:*/b:*", "repo:a/b", "a/b")),
        {"githubOidcProviderArn": PROVIDER},
        {"githubSubject": "repo:a/b:*", "githubOidcProviderArn": ISSUER},
    ],
)
def test_a_subject_that_is_not_one_repositorys_is_one_line(context):
    app = new_app(**context)
    from pagefront_cdk import add_stack

    with pytest.raises(SystemExit, match=r"^pagefront: github\w+ (must|needs) [^\n]+$"):
        add_stack(app)
