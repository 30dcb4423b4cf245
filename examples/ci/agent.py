"""A small agent service, which tells what sheets a workbook has."""

import argparse
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import openpyxl
import yaml

SETTINGS = yaml.safe_load(Path(__file__).with_name("agent.yaml").read_bytes())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        workbook = Path(SETTINGS["workbooks"], Path(self.path).name)
        if not workbook.is_file():
            self.send_error(404)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(openpyxl.load_workbook(workbook, read_only=True).sheetnames).encode())


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    HTTPServer(("", SETTINGS["port"]), Handler).serve_forever()
