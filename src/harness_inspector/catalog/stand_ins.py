"""What can take the place of a font or a program that is not installed. It is model-written, and never a finding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from harness_probes import families
from harness_probes.families import Family


class StandIn(NamedTuple):
    wanted: Family
    names: Sequence[str]  # what it stands in for, each as people say it
    kind: Family
    name: str
    how: str
    since: int = 0  # the first major version of a library that has them all

    @property
    def is_carried(self) -> bool:
        """A library has the font itself, and not one like it."""
        return self.kind is families.PYTHON_PACKAGE


def _carried(library: str, fonts: str, how: str, since: int = 0) -> StandIn:
    return StandIn(families.FONT, fonts.split(", "), families.PYTHON_PACKAGE, library, how, since)


def _alike(font: str, fonts: str) -> StandIn:
    return StandIn(families.FONT, fonts.split(", "), families.FONT, font, "has the same measures")


_PDF_TEXT = "Helvetica, Times, Times-Roman, Courier"
_STANDARD_PDF = f"{_PDF_TEXT}, Symbol, ZapfDingbats"
_DEJAVU = "DejaVu, DejaVu Sans, DejaVu Sans Mono, DejaVu Serif"
_STIX = (
    "STIX, STIXGeneral, STIXNonUnicode, STIXSizeOneSym, STIXSizeTwoSym, STIXSizeThreeSym, STIXSizeFourSym,"
    " STIXSizeFiveSym"
)
_COMPUTER_MODERN = "Computer Modern, cmb10, cmex10, cmmi10, cmr10, cmss10, cmsy10, cmti10, cmtt10"
_ASIAN_PDF = "HeiseiMin-W3, HeiseiKakuGo-W5, STSong-Light, MSung-Light, HYSMyeongJo-Medium, HYGothic-Medium"

TABLE = (
    _carried("reportlab", _STANDARD_PDF, "as a standard PDF font"),
    _carried("reportlab", "Vera, Vera Sans, Bitstream Vera, Bitstream Vera Sans", "as Vera.ttf"),
    _carried("reportlab", _ASIAN_PDF, "as a UnicodeCIDFont, which the PDF's viewer must supply"),
    _carried("fpdf2", _STANDARD_PDF, "as a standard PDF font"),
    _carried("pymupdf", _STANDARD_PDF, "as a standard PDF font"),
    _carried("matplotlib", f"{_DEJAVU}, {_STIX}, {_COMPUTER_MODERN}", "for its charts", since=2),
    _carried("matplotlib", _PDF_TEXT, "for charts saved as PDF with pdf.use14corefonts"),
    _carried("pillow", "Aileron", "from ImageFont.load_default", since=11),
    _alike("Liberation Sans", "Arial, Helvetica"),
    _alike("Liberation Serif", "Times New Roman, Times, Times-Roman"),
    _alike("Liberation Mono", "Courier New, Courier"),
    _alike("Carlito", "Calibri"),
    _alike("Caladea", "Cambria"),
    StandIn(families.PROGRAM, ["chrome"], families.PROGRAM, "chromium", "is what Chrome is built on"),
    StandIn(families.PROGRAM, ["chrome"], families.PROGRAM, "chromium-browser", "is what Chrome is built on"),
)
_WITHOUT_ONE = "Aptos, Comic Sans, Comic Sans MS, Consolas, Garamond, Noto Sans, Noto Serif, Open Sans, Roboto, Segoe UI, Tahoma, Verdana"
WELL_KNOWN_FONTS = (
    *_WITHOUT_ONE.split(", "),
    *(name for each in TABLE if each.wanted is families.FONT for name in each.names),
    *(each.name for each in TABLE if each.kind is families.FONT),
)
