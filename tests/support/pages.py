"""Pages as a generator writes them."""


def page(main, title="A page", head="", lang="en"):
    return (
        f'<!doctype html><html lang="{lang}"><head><meta charset="utf-8"><title>{title}</title>{head}</head>'
        '<body><header><a href="/">Masthead</a></header><nav><a href="/">Menu</a></nav>'
        f"<main>{main}</main><footer>Copyright</footer></body></html>"
    )
