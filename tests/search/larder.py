"""The manual of a made-up backup tool, and model-labelled questions about it."""

from typing import NamedTuple

PAGES = {
    "site.toml": 'title = "Larder"',
    "install.md": """# Installation

Download the archive for your platform, unpack it, and put the binary on your path.

## Upgrading

Replace the binary. Repositories made by older releases still open.

## Removal

Delete the binary and the cache folder. Your repositories stay where they are.""",
    "snapshots.md": """# Snapshots

A snapshot records a folder as it was at one moment. Unchanged files are stored once, however many there are.

## Listing

Run `larder list` to see each snapshot with its date and size.

## Comparing snapshots

Run `larder diff` on two snapshots to see which files changed between the snapshots.""",
    "snapshot-hooks.md": """# Hooks around snapshots

A hook is a script that runs before snapshots or after snapshots. Snapshots wait for it.""",
    "restore.md": """# Restoring files

Run `larder get` with a snapshot and a path to recover what was deleted or lost.

## To another machine

Copy the key file first. Owners and permissions are kept if you run as root.""",
    "schedule.md": """# Scheduling

Larder has no daemon. Have cron or a systemd timer start it daily, hourly or weekly.

## Laptops

A timer that was missed during sleep fires on waking. On battery, it waits.""",
    "encryption.md": """# Encryption

All data is encrypted before it leaves the machine. The key comes from your passphrase.

## A lost passphrase

Nobody can read the repository without it. Keep a printed copy somewhere safe.""",
    "retention.md": """# Retention

Run `larder prune` to free disk space. It keeps the last seven days, four weeks and twelve months.

## Dry run

With `--pretend`, it prints what it would remove.""",
    "bandwidth.md": """# Bandwidth

Set `uploadLimit` to cap the transfer rate, so that the network stays usable.""",
    "quotas.md": """# Quotas

An upload over the limit is refused. Each upload counts against the limit until it is pruned.""",
    "exclude.md": """# Excluding files

Patterns in `.larderignore` name what is skipped, such as build output and temporary folders.""",
    "pricing.md": """# Pricing

Larder is free for personal use. A company pays ten dollars a month for each server.""",
    "alerts.md": """# Notifications

Larder can send an email or call a webhook when a backup fails.""",
    "verify.md": """# Integrity

Run `larder check` to read every block and detect damaged data. Run it each month.""",
    "mount.md": """# Mounting

A repository can be mounted as a read only drive, and browsed like any folder.""",
    "sharing.md": """# Sharing

Give a colleague a read-only token to let them look at a backup, from any office, on any day of the week.""",
    "storage/amazon/setup.md": """# Setup

Create a bucket, and give Larder an access key for authentication.""",
    "storage/google/setup.md": """# Setup

Create a bucket, and give Larder an access key for authentication.""",
    "storage/ssh.md": """# Your own server

Any server with SSH can hold a repository. The connection uses your agent's key.""",
    "faq.md": """# Questions

How do I get help? How can I report a bug? What should I do first? Why is it called that? Write to us.""",
    "blog/compression.md": """# Compression

Blocks are compressed with zstd at level three.""",
    "compression.md": """# Compression

Blocks are compressed with zstd at level three, unless that would make them larger.""",
    "de/sichern.md": """# Sichern

Larder öffnet mehrere Netzwerkverbindungen und lädt die Blöcke hoch. Ein Webhook meldet das Ende.""",
    "ja/backup.md": """# バックアップ

鍵は安全な場所に保管してください。""",
}


class Question(NamedTuple):
    query: str
    page: str  # The first hit.
    answer: str  # What its text must hold.


QUESTIONS = [
    Question(*each)
    for each in [
        ("how do I uninstall and delete it", "install", "cache folder"),
        ("snapshots", "snapshots", "records a folder"),
        ("what is a snapshot?", "snapshots", "records a folder"),
        ("what changed between two snapshots", "snapshots", "larder diff"),
        ("run a script before a snapshot", "snapshot-hooks", "hook is a script"),
        ("I deleted a file by accident", "restore", "larder get"),
        ("run it daily", "schedule", "cron"),
        ("I forgot my passphrase", "encryption", "printed copy"),
        ("my disk is full", "retention", "larder prune"),
        ("--pretend", "retention", "would remove"),
        ("uploadLimit", "bandwidth", "transfer rate"),
        ("upload limit", "quotas", "refused"),
        ("ignore a temporary folder", "exclude", ".larderignore"),
        ("what does it cost each month", "pricing", "ten dollars"),
        ("How can I know when a backup fails?", "alerts", "email"),
        ("is my data corrupted", "verify", "larder check"),
        ("google bucket", "storage/google/setup", "access key"),
        ("zstd level", "compression", "level three"),
        ("pasphrase", "encryption", "passphrase"),
        ("webhook", "alerts", "email"),
        ("Verbindung", "de/sichern", "Netzwerkverbindungen"),
        ("鍵", "ja/backup", "保管"),
    ]
]
