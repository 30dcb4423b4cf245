"""Really does the main tasks: each library makes a file and reads it back, in a process of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from harness_probes import families
from harness_probes.details import Details
from harness_probes.model import Findings, Unverified, observed, unverified
from harness_probes.python.locate import locate
from harness_probes.redact import scrub

if TYPE_CHECKING:
    from harness_probes.hosts.active import ActiveHost

_SECONDS = 60
_START = r"""
import importlib.metadata, os, sys
try:
    importlib.metadata.distribution(sys.argv[1])
except importlib.metadata.PackageNotFoundError:
    sys.exit("proof: not installed")
# Caches and settings go to the scratch folder, and are deleted with it.
os.environ.update(MPLCONFIGDIR=os.getcwd(), XDG_CACHE_HOME=os.getcwd(), MPLBACKEND="Agg")
WORD = "HARBOUR"

def expect(text):
    if WORD not in str(text):
        sys.exit("What was read back is not what was written.")

def make_pdf():
    page = "BT /F1 24 Tf 20 50 Td (%s) Tj ET" % WORD
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        "<</Length %d>>\nstream\n%s\nendstream" % (len(page), page),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += "%010d 00000 n \n" % len(body)
        body += "%d 0 obj\n%s\nendobj\n" % (number, each)
    with open("a.pdf", "wb") as file:
        file.write(("%s%strailer\n<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (body, table, len(body))).encode())
    return "a.pdf"

def make_picture():
    from PIL import Image, ImageDraw, ImageFont
    picture = Image.new("RGB", (400, 120), "white")
    ImageDraw.Draw(picture).text((30, 30), WORD, "black", ImageFont.load_default(48))
    picture.save("a.png")
    return "a.png"
"""
_END = '\nprint("proof: done")'
# By package. A proof leans on no other library where it can help it, so that a failure is its own.
_PROOFS = {
    "python-docx": """
import docx
document = docx.Document()
document.add_paragraph(WORD)
document.save("a.docx")
expect(docx.Document("a.docx").paragraphs[0].text)""",
    "openpyxl": """
import openpyxl
book = openpyxl.Workbook()
book.active["A1"] = WORD
book.save("a.xlsx")
expect(openpyxl.load_workbook("a.xlsx").active["A1"].value)""",
    "xlsxwriter": """
import xlsxwriter, zipfile
with xlsxwriter.Workbook("a.xlsx") as book:
    book.add_worksheet().write("A1", WORD)
expect(zipfile.ZipFile("a.xlsx").read("xl/sharedStrings.xml"))""",
    "python-pptx": """
import pptx
deck = pptx.Presentation()
deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = WORD
deck.save("a.pptx")
expect(pptx.Presentation("a.pptx").slides[0].shapes.title.text)""",
    "reportlab": """
from reportlab.pdfgen.canvas import Canvas
canvas = Canvas("a.pdf", pageCompression=0)
canvas.drawString(20, 50, WORD)
canvas.save()
try:
    from pypdf import PdfReader
except Exception:
    expect(open("a.pdf", "rb").read().partition(b"%PDF-")[2].rpartition(b"%%EOF")[0])
else:
    expect(PdfReader("a.pdf").pages[0].extract_text())""",
    "pypdf": """
import pypdf
expect(pypdf.PdfReader(make_pdf()).pages[0].extract_text())""",
    "pdfplumber": """
import pdfplumber
expect(pdfplumber.open(make_pdf()).pages[0].extract_text())""",
    "matplotlib": """
from matplotlib import pyplot
pyplot.bar([WORD], [1], color="#ff0000")
pyplot.savefig("a.png")
has_the_bar = (pyplot.imread("a.png")[..., :3] == (1, 0, 0)).all(axis=-1).any()
expect(WORD * bool(has_the_bar))""",
    "pillow": """
from PIL import Image
Image.frombytes("L", (len(WORD), 1), WORD.encode()).save("a.png")
expect(Image.open("a.png").tobytes())""",
    "pandas": """
import pandas
pandas.DataFrame({"word": [WORD, "a", WORD], "n": [1, 2, 3]}).to_csv("a.csv")
expect(pandas.read_csv("a.csv").groupby("word")["n"].sum().idxmax())""",
    "rapidocr-onnxruntime": """
from rapidocr_onnxruntime import RapidOCR
expect(RapidOCR()(make_picture())[0])""",
    "pytesseract": """
import pytesseract
expect(pytesseract.image_to_string(make_picture()))""",
}


def probe(host: ActiveHost) -> Findings:
    python = locate(host)
    if python is None or not python.executable:
        raise Unverified("There is no Python program to run the proofs with. Name one with --python.")
    for package, code in _PROOFS.items():
        id = families.PYTHON_PROOF + package
        with host.scratch_folder() as folder:
            done = host.run([python.executable, "-B", "-c", _START + code + _END, package], _SECONDS, folder)
        last_line = done.output.strip().rpartition("\n")[2].replace(folder, ".")
        if done.exit_code is None:
            yield unverified(
                id, f"It did not finish within {_SECONDS} s. Try again when the machine is idle."
            )
        elif done.exit_code == 0 and "proof: done" in done.output:
            yield observed(id, True)
        elif "proof: not installed" not in done.output:
            details = Details(cause=scrub(host.tilde(last_line))[:300] or f"exit code {done.exit_code}")
            yield observed(id, False, details=details)
