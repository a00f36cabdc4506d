"""Schemathesis, seeded, on our own OpenAPI description."""

import subprocess
import sys

from tests.live_server import LiveServer

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_generated_requests_get_documented_answers(tmp_path):
    with LiveServer(tmp_path) as server:
        options = {
            "--header": f"Authorization: Bearer {server.token}",
            "--checks": CHECKS,
            "--phases": "fuzzing",
            "--max-examples": "10",
            "--seed": "1",
            "--generation-database": "none",
            "--suppress-health-check": "all",
            "--request-timeout": "120",
            "--exclude-path-regex": "demo|simulat",  # they take no input, and each call starts minutes of work
        }
        command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
        arguments = [f"{server.url}/api/openapi.json", *(f"{name}={value}" for name, value in options.items())]
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    assert "Traceback" not in server.log
