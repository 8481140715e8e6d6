"""Parsing with tree-sitter, which is imported only when something is parsed."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node


@cache
def grammar(name: str) -> Language:
    from tree_sitter import Language

    return Language(import_module(f"tree_sitter_{name}").language())


def syntax_tree(name: str, source: bytes) -> Node:
    from tree_sitter import Parser

    return Parser(grammar(name)).parse(source).root_node
