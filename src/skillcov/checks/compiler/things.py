"""Concrete things that no run can handle without one of a few words turning up in its code, commands or messages."""

import re
from collections.abc import Iterator

from skillcov import late
from skillcov.checks.compiler.plans import Data

# What to call it | how a condition words it | starts of words, any of which shows it
_THINGS = """
    a chart | ^(?:visuali[sz]|plott|chart)ing|charts?|plots? | plot chart savefig seaborn svg canvas imagedraw graph
    CSV | csvs? | csv
    YAML | yaml | yaml yml
    XML | xml | xml
    a spreadsheet | excel|spreadsheets?|workbooks? | xls excel sheet workbook csv
    slides | powerpoint|slides?|a presentation | ppt slide powerpoint
    a Word document | word documents? | docx word
    a PDF | pdfs? | pdf
    scanned text | scanned (?:pdf|document|page|image|text)s?|ocr | scan ocr tesseract
    encryption | encrypt\\w*|decrypt\\w*|passwords? | crypt password passwd
    a table | (?:adding|creating|inserting|extracting|formatting|styling) (?:an? )?tables? | table tbl tabula
    a pivot table | pivot tables? | pivot
    an image | images?|pictures?|photos?|logos? | image img pictur photo logo png jpg jpeg svg webp gif
    an icon | icons? | icon svg
    a hyperlink | hyperlinks? | link href
    a list | bullet(?:s|ed)?|numbered lists? | bullet list numbering <li
    a footnote | footnotes?|endnotes? | footnote endnote
    a table of contents | table of contents | contents toc
    a page break | page breaks? | break
    page numbers | page numbers? | page
    a watermark | watermark\\w* | watermark stamp overlay
    tracked changes | tracked (?:change|insertion|deletion)s?|redlin\\w* | track redlin w:ins w:del
    speaker notes | speaker notes | notes
    a form | form fields?|fillable | field form
    landscape pages | landscape | landscape orient
    rotation | rotating | rotat transpos flip
    cropping | cropping | crop
    a shadow | shadows? | shadow
    a gradient | gradients? | gradient grad
    transparency | transparen\\w*|opacity | transparen opacity alpha rgba png
    an animation | animat\\w* | animat transition gif frame
    a tooltip | tooltips? | tooltip hover mouse
    a legend | legends? | legend
    zooming | zoom\\w* | zoom
    a subtitle | subtitles? | subtitle srt vtt caption
    audio | audio | audio wav mp3 aac sound speech
    a video | videos? | video mp4 mkv mov ffmpeg webm
    an email | e-?mails? | mail smtp
    an attachment | attachments? | attach
    a database | databases?|sql | sql database db postgres mongo
    a cache | cach(?:e|es|ing) | cach memo
    a proxy | prox(?:y|ies) | prox
    a webhook | webhooks? | hook
    pagination | paginat\\w* | pag cursor offset limit
    a symbolic link | symlinks?|symbolic links? | link ->
    a GPU | gpus?|cuda | gpu cuda nvidia mps
    a container | docker|dockerfiles?|container images? | docker container podman
    Kubernetes | kubernetes|helm | kube k8s helm
    a notebook | jupyter|notebooks? | ipynb jupyter notebook
    a regular expression | regular expressions?|regex\\w* | regex re. pattern match
    a worktree | worktrees? | worktree
    a rebase | rebase | rebas
    a submodule | submodules? | submodule
    a stash | stash\\w* | stash
    a cherry-pick | cherry-pick\\w* | cherry
    a fork | forks? | fork upstream
    a co-author | co-?authors? | co-author coauthor
"""
# Markdown has these without a word for them.
_MARKUP = {"a table": r"\|.*\|", "a list": r"^\s*(?:[-*+]|\d+\.) ", "a hyperlink": r"\]\(|://", "a footnote": r"\[\^"}


_ROWS = [line.strip().split(" | ") for line in _THINGS.strip().splitlines()]
_WORDED = late.pattern(rf"\b(?:{'|'.join(f'({worded})' for _, worded, _ in _ROWS)})\b")


def things_in(when: str) -> Iterator[tuple[re.Match[str], Data, str]]:
    """Where each is named, its sign, and what to say of a run without that."""
    for found in _WORDED.finditer(when):
        name, _, starts = _ROWS[(found.lastindex or 1) - 1]
        sign: Data = {"mention": starts.split()}
        sign = {"any": [sign, {"tool": "*", "matching": _MARKUP[name]}]} if name in _MARKUP else sign
        yield found, sign, f"never came across {name}"
