import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "code"))
project = "Harbour"
html_baseurl = "https://example.com/docs/"
extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.viewcode", "sphinx_design"]
