"""A small built site, as an owner's bucket or web server holds it, and the Accept headers it may meet."""

BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,*/*;q=0.8"
# Whether each gets markdown at a page's own URL.
ACCEPTS = {
    BROWSER: False,
    "*/*": False,
    "text/*": False,
    "": False,
    "text/markdown": True,
    "Text/Markdown; charset=utf-8": True,
    "text/html, text/markdown": True,
    "text/markdown, */*": True,
    "text/markdown;q=1.0, text/html": True,
    "text/markdown;q=0.001": True,
    "text/html;q=0.85, text/markdown;variant=GFM;q=0.9": True,
    "text/markdown;q=0.5, text/html;q=0.500, */*": True,
    "text/markdown; q=0.9, text/html": False,
    "text/markdown;q=0.85, text/html;q=0.9": False,
    "text/markdown;q=0.5, */*": False,
    "text/markdown;q=0.5, text/*;q=0.501, */*;q=0.1": False,
    "text/markdown;q=0": False,
    "text/markdown;q=0.0, text/html;q=0": False,
    "text/markdownish": False,
}


def page(title, text):
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>'
        f'<body><nav><a href="/">Home</a></nav><main><h1>{title}</h1><p>{text}</p></main></body></html>'
    )


FILES = {
    "index.html": page("Harbour notes", "All that a visiting boat needs to know."),
    "tides/index.html": page("Tides", "Spring tides follow the new moon."),
    "knots/c++ & rope.html": page("Bowline", "A loop that does not slip."),
    "mcp-intro/index.html": page("An introduction", "Its name begins like the endpoint's."),
    "404.html": page("Page not found", "Try the home page."),
    "assets/app.js": "console.log('ahoy')",
    "assets/chart.png": "not really a picture",
    "posts.json": "[]",
    ".well-known/security.txt": "Contact: mailto:harbour@harbour.example",
    "skills/tacking/SKILL.md": "---\nname: tacking\ndescription: Turns a boat.\n---\n\nHelm over.\n",
}
PAGES = {
    "/": "visiting boat",
    "/tides/": "new moon",
    "/tides/index.html": "new moon",
    "/knots/c%2B%2B%20%26%20rope.html": "does not slip",
    "/mcp-intro/": "begins like",
}
OTHER_PATHS = (
    "/assets/app.js",
    "/assets/chart.png",
    "/posts.json",
    "/.well-known/security.txt",
    "/.well-known/acme-challenge/none",
    "/assets/missing.png",
)
