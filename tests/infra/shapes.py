"""The shapes of deployment that differ in more than a value."""

from pathlib import Path

CONFIG = str(Path(__file__).parents[2] / "content/site.toml")
MADE_ELSEWHERE = {"distributionId": "E2SITE", "publicUrl": "https://www.harbour.example/docs"}
DOMAIN_AND_EMAIL = {"domainName": "mcp.example.com", "hostedZoneId": "Z123", "alarmEmail": "a@example.com"}
SHAPES = {
    "defaults": {},
    "no edge": {"edge": False},
    "no caching": {"toolsListTtl": 0, "contentTtl": 0},
    "github": {"githubSubject": "repo:harbour@1/notes@2:ref:refs/heads/main"},
    "behind a proxy": {"publicUrl": "https://www.harbour.example/docs"},
    "made elsewhere": {
        **MADE_ELSEWHERE,
        "sourceBucket": "harbour-www",
        "sourcePrefix": "www",
        "config": CONFIG,
    },
    "made elsewhere, no edge": {**MADE_ELSEWHERE, "edge": False},
    "own domain": DOMAIN_AND_EMAIL,
    "elsewhere": {"region": "eu-west-1", **DOMAIN_AND_EMAIL},
    "elsewhere, no edge": {"region": "eu-west-1", "edge": False},
}
