"""The catalog's hard requirements of well-known packages, for snapshots that record none. They are never findings.

They are model-written, and were checked against a recent release's metadata and against published lists. Each
holds on every platform. They lie below catalog/ because the reader of package lists needs them.
"""

from __future__ import annotations

from collections.abc import Mapping

from harness_inspector.versions.schemes import leading_numbers
from harness_probes import families
from harness_probes.model import Finding

# The first version that they hold for, the last major version that was checked, and the names.
REQUIREMENTS = {
    "altair": ("4", 6, "jinja2 jsonschema"),
    "anyio": ("3", 4, "idna"),
    "beautifulsoup4": ("4.7", 4, "soupsieve"),
    "bokeh": ("2", 3, "jinja2 numpy pillow pyyaml"),
    "docxtpl": ("0.10", 0, "jinja2 lxml python-docx"),
    "fastapi": ("0.60", 0, "pydantic starlette"),
    "fpdf2": ("2.5.2", 2, "pillow"),
    "html5lib": ("1", 1, "six webencodings"),
    "httpcore": ("0.13", 1, "h11"),
    "httpx": ("0.23", 0, "httpcore"),
    "imageio": ("2.5", 2, "numpy pillow"),
    "jinja2": ("2.8", 3, "markupsafe"),
    "jsonschema": ("3", 4, "attrs"),
    "lightgbm": ("2", 4, "numpy scipy"),
    "mammoth": ("1", 1, "cobble"),
    "markdown-it-py": ("2", 4, "mdurl"),
    "markdownify": ("0.5", 1, "beautifulsoup4 six"),
    "markitdown": ("0.1", 0, "beautifulsoup4 charset-normalizer magika markdownify requests"),
    "matplotlib": ("3.5", 3, "cycler fonttools kiwisolver numpy packaging pillow pyparsing python-dateutil"),
    "onnxruntime": ("1.8", 1, "flatbuffers numpy protobuf"),
    "openpyxl": ("2.6", 3, "et-xmlfile"),
    "pandas": ("1", 3, "numpy python-dateutil"),
    "pdf2image": ("1.5", 1, "pillow"),
    "pdfminer-six": ("20220319", 20260107, "charset-normalizer cryptography"),
    "pdfplumber": ("0.6", 0, "pdfminer-six pillow"),
    "plotly": ("5.14", 6, "packaging"),
    "pydantic": ("2", 2, "annotated-types pydantic-core typing-extensions"),
    "pydot": ("1.2", 4, "pyparsing"),
    "pytesseract": ("0.3", 0, "pillow"),
    "pytest": ("6", 9, "iniconfig packaging pluggy"),
    "python-dateutil": ("2.2", 2, "six"),
    "python-docx": ("0.8", 1, "lxml"),
    "python-pptx": ("0.6", 1, "lxml pillow xlsxwriter"),
    "rank-bm25": ("0.2", 0, "numpy"),
    "rapidocr-onnxruntime": ("1.2", 1, "numpy pillow pyclipper pyyaml shapely"),
    "reportlab": ("3.5", 5, "pillow"),
    "requests": ("2.16", 2, "idna urllib3"),
    "rich": ("13.2", 15, "markdown-it-py pygments"),
    "scikit-image": ("0.17", 0, "imageio networkx numpy pillow scipy tifffile"),
    "scikit-learn": ("0.23", 1, "joblib numpy scipy threadpoolctl"),
    "scipy": ("1", 1, "numpy"),
    "seaborn": ("0.9", 0, "matplotlib numpy pandas"),
    "soundfile": ("0.10", 0, "cffi"),
    "statsmodels": ("0.11", 0, "numpy pandas patsy scipy"),
    "sympy": ("1", 1, "mpmath"),
    "xgboost": ("1", 3, "numpy scipy"),
}
_FORKS = {"pillow": "pillow-simd"}


def required_by(name: str, by_id: Mapping[str, Finding]) -> list[str]:
    """What an installed package requires. One of no known version is taken to be of a usual one."""
    if name not in REQUIREMENTS:
        return []
    first, last, names = REQUIREMENTS[name]
    package = by_id.get(families.PYTHON_PACKAGE + name)
    version = leading_numbers(str(package.value)) if package else []
    if version and not leading_numbers(first) <= version < [last + 1]:
        return []
    forks = {each: fork for each, fork in _FORKS.items() if families.PYTHON_PACKAGE + fork in by_id}
    return [forks.get(each, each) for each in names.split()]
