"""The OpenAPI document."""

import json
import os
from pathlib import Path

from support.chart import Json
from support.processes import ROOT

SPEC_FILE = Path(os.environ.get("STOA_TEST_SPEC", ROOT / "openapi/openapi.json"))
SPEC: Json = json.loads(SPEC_FILE.read_text())
OPERATIONS: dict[str, Json] = {
    it["operationId"]: it for path in SPEC["paths"].values() for it in path.values()
}
