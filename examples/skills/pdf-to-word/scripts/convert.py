"""Copies the text of a PDF into a Word document."""

import sys

import docx
import fitz

source, destination = sys.argv[1:]
document = docx.Document()
for page in fitz.open(source):
    document.add_paragraph(page.get_text())
document.save(destination)
