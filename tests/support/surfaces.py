"""Everything that anyone can get from a site."""

import gzip
import json

from tests.support.site import BASE

DOCUMENTS = ("/", "/llms.txt", "/llms-full.txt", "/posts.json", "/.well-known/agent-skills/index.json")


def every_list(site):
    """What shows pages without being asked for one by name, with the files that CloudFront serves."""
    texts = [site.get(path).text for path in DOCUMENTS]
    texts += [json.dumps(site.rpc(method)) for method in ("tools/list", "resources/list", "skills/list")]
    texts.append(json.dumps(site.articles()))
    for entry in site.store.list(f"public/_files/{site.pointer.release.id}/"):
        data = site.store.get(entry.key)[0]
        texts.append((gzip.decompress(data) if entry.key.endswith(".gz") else data).decode(errors="replace"))
    return "\n".join(texts)


def everything_public(site):
    """The lists, and each page that the folder could have given, by every way of opening one."""
    texts = [every_list(site)]
    for path in sorted(site.folder.rglob("*.md*")):
        page_id = path.relative_to(site.folder).with_suffix("").as_posix()
        texts.append(site.get(f"{BASE}/{page_id}.md").text)
        texts.append(json.dumps(site.tool("get_article", id=page_id)))
        texts.append(json.dumps(site.rpc("resources/read", uri=f"page:///{page_id}")))
    return "\n".join(texts)
