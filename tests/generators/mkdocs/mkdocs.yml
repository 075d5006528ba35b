site_name: Harbour
site_url: https://example.com/docs/
site_description: Tide tables for sailors.
repo_url: https://example.com/harbour.git
edit_uri: edit/
theme:
  name: material
  font: false
  features: [content.code.copy, content.action.edit, navigation.footer]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../code]
markdown_extensions:
  - admonition
  - def_list
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.details
  - pymdownx.highlight: { pygments_lang_class: true, anchor_linenums: true }
  - pymdownx.superfences
  - pymdownx.tabbed: { alternate_style: true }
  - toc: { permalink: true }
