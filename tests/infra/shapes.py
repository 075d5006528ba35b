"""The shapes of deployment that differ in more than a value."""

DOMAIN_AND_EMAIL = {"domainName": "mcp.example.com", "hostedZoneId": "Z123", "alarmEmail": "a@example.com"}
SHAPES = {
    "defaults": {},
    "no edge": {"edge": False},
    "no caching": {"toolsListTtl": 0, "contentTtl": 0},
    "github": {"githubSubject": "repo:harbour@1/notes@2:ref:refs/heads/main"},
    "own domain": DOMAIN_AND_EMAIL,
    "elsewhere": {"region": "eu-west-1", **DOMAIN_AND_EMAIL},
    "elsewhere, no edge": {"region": "eu-west-1", "edge": False},
}
