"""Prints the server's OpenAPI document, from which `npm run check` generates the types of the table's JavaScript."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from kwdsl.service import Service
from kwdsl.web.app import make_app

with TemporaryDirectory() as folder:
    print(json.dumps(make_app(Service(Path(folder))).openapi()))
