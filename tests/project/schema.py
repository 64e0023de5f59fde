"""The schema accepts every example, and not a misspelt key."""

import json
import re
import subprocess
import sys
from pathlib import Path

from jsonschema.validators import validator_for

schema = json.loads(subprocess.check_output([sys.argv[1], "schema"]))
validator_for(schema).check_schema(schema)
validator = validator_for(schema)(schema)
examples = list(Path("configs").glob("*.json"))
assert examples
for file in examples:
    validator.validate(json.loads(re.sub(r"(?m)^\s*//.*", "", file.read_text())))
assert not validator.is_valid({"weir": 1, "blocks": {"line": {"type": "Queue", "capacty": 1}}})
