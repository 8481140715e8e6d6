"""XML in which any text stays text."""

from xml.etree import ElementTree

from skillcov.masking import printable


def document(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(ElementTree.tostring(root, encoding="unicode"))}\n'
