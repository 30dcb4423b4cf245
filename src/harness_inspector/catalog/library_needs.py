"""What well-known libraries need beyond their declared requirements. It is model-written, and never a finding."""

from __future__ import annotations

import fnmatch
from collections.abc import Iterator
from typing import Literal, NamedTuple

from harness_inspector.snapshot.model import Snapshot
from harness_probes import families
from harness_probes.runtime.details import TempFolderDetails


class LibraryNeed(NamedTuple):
    kind: Literal[
        "program", "package", "library", "font", "release", "scratch", "system", "download", "network"
    ]
    names: str  # any one of these will do; for a library or a font, patterns for its system packages or files
    what: str  # as a sentence names it
    only_for: str = ""  # the uses that need it, if others do without


def _program(names: str, what: str, only_for: str = "") -> LibraryNeed:
    return LibraryNeed("program", names, what, only_for)


def _package(names: str, only_for: str = "") -> LibraryNeed:
    return LibraryNeed("package", names, " or ".join(names.split()), only_for)


def _download(what: str) -> LibraryNeed:
    return LibraryNeed("download", "", what)


def _before(package: str, major: float) -> LibraryNeed:
    """For a much-used name that this release dropped."""
    return LibraryNeed("release", f"{package}<{major}", f"{package} before version {major}")


_FFMPEG = _program("ffmpeg", "FFmpeg")
_GRAPHVIZ = _program("dot", "Graphviz")
_JAVA = _program("java", "Java")
_CHROME = "google-chrome google-chrome-stable chromium chromium-browser chrome"
_MODELS = _download("models")
_SERVICE = LibraryNeed("network", "", "the network")
_PARQUET = _package("pyarrow fastparquet")

_TEMP_FILES = LibraryNeed("scratch", "", "a temp folder")
_OPENCV = "opencv-python<5 opencv-python-headless<5 opencv-contrib-python opencv-contrib-python-headless"
# Much-used names that a release dropped. They count wherever they are read, and not only where called.
_DROPPED = {
    **{
        f"numpy:{name}": _before("numpy", 2)
        for name in "NaN Inf float_ complex_ string_ unicode_ product cumproduct alltrue asfarray mat".split()
    },
    "PIL:Image.ANTIALIAS": _before("pillow", 10),
    # Scripts often choose between these and their successors.
    **{f"numpy:{name}": _before("numpy", 2.4)._replace(only_for="that name") for name in ("trapz", "in1d")},
    **{
        f"cv2:{name}": LibraryNeed("release", _OPENCV, "OpenCV before version 5, or its contrib build")
        for name in ("CascadeClassifier", "HOGDescriptor")
    },
}
DROPPED_NAMES = {key.replace(":", ".").rpartition(".")[2]: key for key in _DROPPED}

USES_TEMP_FILES = {
    "matplotlib": "its cache",
    "openpyxl": "saving",
    "seaborn": "its cache",
    "xlsxwriter": "saving",
}
SET_TMPDIR = "Set TMPDIR to a folder that may be written to."

# By module, or by `module:attribute` for a need of one call.
_NEEDS = {
    "anthropic": _SERVICE,
    "Bio.Entrez": _SERVICE,
    "cairocffi": LibraryNeed("library", "libcairo2 cairo", "the Cairo library"),
    "cairosvg": LibraryNeed("library", "libcairo2 cairo", "the Cairo library"),
    "camelot": _program("gs", "Ghostscript", "its lattice mode before version 1"),
    "datasets": _download("data sets"),
    "diffusers": _MODELS,
    "docling": _MODELS,
    "docx2pdf": LibraryNeed("system", "Windows Darwin", "Microsoft Word, on Windows or macOS"),
    "easyocr": _MODELS,
    "fastembed": _MODELS,
    "faster_whisper": _MODELS,
    "ffmpeg": _FFMPEG,
    "git": _program("git", "Git"),
    "google.genai": _SERVICE,
    "graphviz": _GRAPHVIZ._replace(only_for="drawing"),
    "gtts": _SERVICE,
    "imgkit": _program("wkhtmltoimage", "wkhtmltoimage"),
    "jpype": _JAVA,
    "lxml.html.clean": _package("lxml-html-clean"),
    "magic": LibraryNeed("library", "libmagic* file-libs", "libmagic"),
    "manim": _program("latex", "LaTeX", "formulas"),
    **{name: _TEMP_FILES._replace(only_for=use) for name, use in USES_TEMP_FILES.items()},
    "nltk": _download("corpora"),
    "ocrmypdf": _program("tesseract", "Tesseract"),
    "openai": _SERVICE,
    "paddleocr": _MODELS,
    "pdf2image": _program("pdftoppm", "Poppler"),
    "pdfkit": _program("wkhtmltopdf", "wkhtmltopdf"),
    "playwright": _download("a browser"),
    "pydantic.BaseSettings": _before("pydantic", 2),
    "pydantic.EmailStr": _package("email-validator"),
    "pydantic.NameEmail": _package("email-validator"),
    "pydot": _GRAPHVIZ._replace(only_for="drawing"),
    "pydub": _program("ffmpeg avconv", "FFmpeg", "any format but WAV"),
    "pylatex": _program("latexmk pdflatex", "LaTeX", "making a PDF"),
    "pyodbc": LibraryNeed("library", "libodbc* unixodbc unixODBC", "unixODBC"),
    "pypandoc": _program("pandoc", "Pandoc"),
    "pyppeteer": _download("a browser"),
    "pyspark": _JAVA,
    "pytesseract": _program("tesseract", "Tesseract"),
    "pyzbar": LibraryNeed("library", "libzbar* zbar*", "the ZBar library"),
    "rembg": _MODELS,
    "reportlab.graphics.renderPM": _package("rlpycairo rl-renderpm"),
    "selenium": _program(f"{_CHROME} firefox msedge", "a browser", "anything but a remote driver"),
    "sentence_transformers": _MODELS,
    "spacy": _download("language models"),
    "tabula": _JAVA,
    "tika": _JAVA,
    "tiktoken": _download("vocabularies"),
    "transformers": _MODELS,
    "wand": LibraryNeed("library", "libmagickwand* imagemagick* ImageMagick*", "ImageMagick"),
    "weasyprint": LibraryNeed("library", "libpangoft2* pango", "the Pango library"),
    "whisper": _FFMPEG,
    "whisper:load_model": _MODELS,
    "xlwings": LibraryNeed("system", "Windows Darwin", "Microsoft Excel, on Windows or macOS"),
    "yfinance": _SERVICE,
    "PIL:multiline_textsize": _before("pillow", 10),
    "PIL:textsize": _before("pillow", 10),
    "pandas:ExcelFile": _package("openpyxl xlrd python-calamine"),
    "pandas:ExcelWriter": _package("openpyxl xlsxwriter"),
    "pandas:applymap": _before("pandas", 3),
    "pandas:read_excel": _package("openpyxl xlrd python-calamine"),
    "pandas:read_feather": _package("pyarrow"),
    "pandas:read_hdf": _package("tables"),
    "pandas:read_html": _package("lxml html5lib"),
    "pandas:read_parquet": _PARQUET,
    "pandas:read_spss": _package("pyreadstat"),
    "pandas:read_sql_table": _package("sqlalchemy"),
    "pandas:to_excel": _package("openpyxl xlsxwriter"),
    "pandas:to_feather": _package("pyarrow"),
    "pandas:to_hdf": _package("tables"),
    "pandas:to_latex": _package("jinja2"),
    "pandas:to_markdown": _package("tabulate"),
    "pandas:to_parquet": _PARQUET,
    "pandas:to_xarray": _package("xarray"),
    "plotly:to_image": _package("kaleido"),
    "plotly:write_image": _package("kaleido"),
    "seaborn:clustermap": _package("scipy"),
    "seaborn:load_dataset": _download("sample data"),
}
_WITH_AN_ENGINE = "read_excel to_excel ExcelFile ExcelWriter read_parquet to_parquet read_csv"
_ENGINES = {name: name for name in "fastparquet openpyxl pyarrow pyxlsb xlsxwriter".split()}
_ENGINES |= {"calamine": "python-calamine", "odf": "odfpy"}
_USUAL_FONTS = (
    "Arial Calibri Consola DejaVu Helvetica Impact Liberation Noto PingFang Segoe SimHei Times Verdana"
)
SETTING = "="  # in the place of a call's name: an attribute or an item that is given a constant
# Needs that turn on an argument. Each has the calls to look at, and a pattern for one as `ast.unparse` writes it.
_BY_ARGUMENT = {
    "bs4:BeautifulSoup(html5lib)": ("BeautifulSoup", r"'html5(lib)?'", _package("html5lib")),
    "bs4:BeautifulSoup(lxml)": ("BeautifulSoup", r"'(lxml|lxml-xml|xml)'", _package("lxml")),
    "fontTools:flavor(woff2)": (
        f"{SETTING} TTFont",
        r"flavor ?= ?'woff2'|\.woff2'",
        _package("brotli brotlicffi"),
    ),
    "matplotlib:rcParams(usetex)": (f"{SETTING} rc update", r"usetex\W+True", _program("latex", "LaTeX")),
    # A whole frame has its own Spearman, which takes no second series.
    "pandas:corr(rank)": ("corr", r"\.corr\((?!method=|').*'spearman'|'kendall'", _package("scipy")),
    "pandas:fillna(method)": ("fillna", r"\bmethod=", _before("pandas", 3)),
    "pandas:freq(M)": (
        "date_range resample Grouper asfreq",
        r"(freq=|resample\()'\d*[MQYAHT]'",
        _before("pandas", 3)._replace(only_for="the frequencies M, Q, Y, A, H and T of dates"),
    ),
    **{
        f"builtins:write({folder})": (
            "open save savefig to_csv to_excel to_json to_parquet",
            rf"^open\(f?'{start}[^']*', (mode=)?'[wax]|\.(save|savefig|to_\w+)\(f?'{start}",
            need,
        )
        for folder, start, need in (
            ("/tmp", "/tmp/", LibraryNeed("scratch", "/tmp", "the right to write in /tmp")),
            # It may be started from another folder.
            (
                ".",
                r"[\w.]",
                LibraryNeed("scratch", ".", "a working folder that it may write in", "that file"),
            ),
        )
    },
    "pandas:plot(kde)": (
        "plot kde density",
        r"\.plot\.(kde|density)\(|kind='(kde|density)'",
        _package("scipy"),
    ),
    "pandas:read_excel(.xls)": ("read_excel ExcelFile", r"\.xls'|'xlrd'", _package("xlrd python-calamine")),
    "pandas:read_excel(.xlsb)": ("read_excel ExcelFile", r"\.xlsb'", _package("pyxlsb python-calamine")),
    "pandas:read_excel(.ods)": ("read_excel ExcelFile", r"\.ods'", _package("odfpy python-calamine")),
    "pandas:to_excel(.ods)": ("to_excel ExcelWriter", r"\.ods'", _package("odfpy")),
    **{
        f"pandas:engine({engine})": (_WITH_AN_ENGINE, f"engine='{engine}'", _package(package))
        for engine, package in _ENGINES.items()
    },
    "pandas:to_excel(.xlsx)": (
        "to_excel ExcelWriter",
        r"^(?!.*\.ods')",
        _TEMP_FILES._replace(only_for="saving"),
    ),
    **{
        f"tempfile:{call}": (call, r"^(?!.*\bdir=)", _TEMP_FILES)
        for call in "mkdtemp mkstemp gettempdir NamedTemporaryFile TemporaryFile TemporaryDirectory".split()
    },
    **{
        f"{module}:{call}({font})": (
            call,
            rf"(?i){call}\({before}'(/.*/|[a-z]:.*[/\\])?{font}[^/']*'",
            LibraryNeed(
                "font", f"{font.lower()}*", f"the font {font}", "text, unless the skill brings that file"
            ),
        )
        for module, call, before in (("PIL", "truetype", "(font=)?"), ("reportlab", "TTFont", "[^,]*, "))
        for font in _USUAL_FONTS.split()
    },
    "plotly:scatter(trendline)": ("scatter", r"trendline='(ols|lowess)'", _package("statsmodels")),
}
USES_WITH_NEEDS = {key: (calls, pattern) for key, (calls, pattern, _) in _BY_ARGUMENT.items()}
_EVERY_NEED = _NEEDS | _DROPPED | {key: need for key, (_, _, need) in _BY_ARGUMENT.items()}
# The packages that bring along what their module otherwise needs.
SELF_CONTAINED = frozenset(("pypandoc-binary", "python-magic-bin"))
CALLS_WITH_NEEDS = {key.partition(":")[2]: key.partition(":")[0] for key in _NEEDS if ":" in key}

# For a snapshot that records no requirements.
EXTRAS = {
    ("markitdown", "all"): "mammoth olefile openpyxl pandas pdfminer-six pydub python-pptx xlrd",
    ("markitdown", "docx"): "lxml mammoth",
    ("markitdown", "outlook"): "olefile",
    ("markitdown", "pdf"): "pdfminer-six",
    ("markitdown", "pptx"): "python-pptx",
    ("markitdown", "xls"): "pandas xlrd",
    ("markitdown", "xlsx"): "openpyxl pandas",
}


def needs_of(name: str) -> Iterator[tuple[str, LibraryNeed]]:
    """Those of a call, or of a module and of the packages above it, each with the name of what has the need."""
    parts = name.split(".")
    keys = [name] if ":" in name else [".".join(parts[:depth]) for depth in (1, 2, 3)[: len(parts)]]
    return ((_shown(key), _EVERY_NEED[key]) for key in keys if key in _EVERY_NEED)


def lacks_temp_files(snapshot: Snapshot) -> bool:
    """Whether Python has nowhere to put them."""
    details = snapshot.read(families.TEMP_FOLDER, TempFolderDetails)
    return snapshot.value(families.TEMP_FOLDER) is False and not details.mayWriteWorkingFolder


def has_library(need: LibraryNeed, snapshot: Snapshot) -> bool | None:
    """None if the snapshot does not list all the system's packages."""
    packages = [*snapshot.members(families.SYSTEM_PACKAGE), *snapshot.members(families.CONDA_PACKAGE)]
    if any(fnmatch.filter(packages, each) for each in need.names.split()):
        return True
    return False if packages and not snapshot.gap(families.SYSTEM_PACKAGE) else None


def _shown(key: str) -> str:
    call = key.partition(":")[2]
    return f"{call}()" if call.isidentifier() and key not in _DROPPED else call or key
