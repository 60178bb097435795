"""Prints the OpenAPI document of the server or its `workshop`, from which `npm run check` generates types."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kwdsl.service import Service
from kwdsl.web.app import make_app
from kwdsl.web.workshop import make_workshop

with TemporaryDirectory() as folder:
    make = make_workshop if sys.argv[1:] == ["workshop"] else make_app
    print(json.dumps(make(Service(Path(folder))).openapi()))
