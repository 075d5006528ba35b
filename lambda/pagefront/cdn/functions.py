"""The code of the CloudFront Functions.

Their runtime is ES5.1 with a few additions, such as const and let. It has no for...of and no destructuring.
"""

import json
import re
from pathlib import Path

RUNTIME = "cloudfront-js-2.0"


def wrong_path(endpoint: str) -> str:
    return _filled("wrong_path.js", ENDPOINT=endpoint)


def _filled(name: str, **values: str) -> str:
    """Each __NAME__ in the file becomes that value, as a string literal."""
    code = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return re.sub(r"__([A-Z_]+)__", lambda found: json.dumps(values[found[1]]), code)
