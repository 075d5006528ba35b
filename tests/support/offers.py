"""Declares and calls a collection."""


def collection(source, fields, tool="find"):
    head = f'[[collections]]\ntool = "{tool}"\ndescription = "Finds."\n'
    return f'{head}from = "{source}"\nfields = {{ {fields} }}\n'


def found(site, **arguments):
    result = site.tool("find", **arguments)
    assert not result["isError"], result
    return result["structuredContent"]
