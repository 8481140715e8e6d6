"""Cobertura XML: a skill's lines are the lines, and its constraints are the branches."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Comment, Element, SubElement

from skillcov.analysis import Analysis, Share
from skillcov.analysis.lines import marked_files
from skillcov.reports.repository import skill_file
from skillcov.reports.xml_text import document


def render(analysis: Analysis) -> str:
    root = Element("coverage", version=analysis.results.version, timestamp="0")
    root.append(Comment(f" Skill coverage {analysis.coverage}. The format has no word for unjudged: it is not hit. "))
    sources, packages = SubElement(root, "sources"), SubElement(root, "packages")
    roots: set[Path] = set()
    for figures in analysis.counted_skills:
        package = SubElement(packages, "package", name=figures.skill.name)
        classes = SubElement(package, "classes")
        for file in marked_files(figures):
            folder, filename = skill_file(figures.skill, file.name)
            roots.add(folder)
            element = SubElement(classes, "class", name=file.name, filename=filename)
            SubElement(element, "methods")
            lines = SubElement(element, "lines")
            for number, positions in file.rules.items():
                _line(lines, number, [figures.constraints[position].tally.covered for position in positions])
            rules = {position for positions in file.rules.values() for position in positions}
            covered = sum(bool(figures.constraints[position].tally.covered) for position in rules)
            _rates(element, Share.exactly(covered, len(rules)))
        _rates(package, figures.coverage)
    for folder in sorted(roots):
        SubElement(sources, "source").text = str(folder)
    hit, coverage = _rates(root, analysis.coverage), analysis.coverage
    for name, share in (("lines", hit), ("branches", coverage)):
        root.attrib.update({f"{name}-covered": str(share.sure), f"{name}-valid": str(share.total)})
    return document(root)


def _line(lines: Element, number: int, hits: Sequence[int]) -> None:
    """A line is hit only when every rule on it is covered."""
    line = SubElement(lines, "line", number=str(number), hits=str(min(hits)), branch=str(len(hits) > 1).lower())
    if len(hits) > 1:
        covered = sum(map(bool, hits))
        line.set("condition-coverage", f"{100 * covered // len(hits)}% ({covered}/{len(hits)})")


def _rates(element: Element, rules: Share) -> Share:
    hits = [line.get("hits") != "0" for line in element.iter("line")]
    lines = Share.exactly(sum(hits), len(hits))
    for name, share in (("line-rate", lines), ("branch-rate", rules)):
        element.set(name, f"{share.sure * 10_000 // max(share.total, 1) / 10_000:g}")
    element.set("complexity", "0")
    return lines
