"""A real `puzzlemate serve` process, with real speech models, on a free loopback port.

    with LiveServer(tmp_path, listening__pause_s=1) as server:
        session_id = server.new_session(picture, "2x3")
        ...feed server.device_link(session_id)...
        turn = server.wait_for_turns(session_id, 1)[0]

Keywords are settings. `server.http` carries the researcher's token, and `server.page_url` opens the monitor.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx2

from puzzlemate.images import encode_jpeg

PATIENCE_S = 180


def wait_for(condition, what="the condition", timeout_s=PATIENCE_S):
    """Polls until `condition()` is true, and returns it."""
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class LiveServer:
    def __init__(self, folder, *arguments, command="serve", environment=None, **settings):
        self.data_dir = Path(folder) / "data"
        self.log_path = Path(folder) / "server.log"
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        self.environment = {
            **os.environ,
            "PUZZLEMATE_DATA_DIR": str(self.data_dir),
            **{f"PUZZLEMATE_{name.upper()}": str(value) for name, value in settings.items()},
            **(environment or {}),
        }
        self.port = 0
        self._command = [sys.executable, "-m", "puzzlemate", command, *map(str, arguments)]

    def start(self):
        """After `kill` or `stop` it comes back on the same port."""
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, "--port", str(self.port)],
                env=self.environment,
                cwd=self.log_path.parent,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.page_url = self.process.stdout.readline().strip()
        assert self.page_url, f"the server did not start:\n{self.log}"
        parts = urlsplit(self.page_url)
        self.url, self.port, self.token = (
            f"{parts.scheme}://{parts.netloc}",
            parts.port,
            parse_qs(parts.query)["token"][0],
        )
        self.http = self.client(self.token)
        return self

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=PATIENCE_S, trust_env=False, verify=False)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        self.http.close()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return self.log_path.read_text()

    def get(self, path, **params):
        return _json(self.http.get(path, params=params))

    def post(self, path, **body):
        return _json(self.http.post(path, json=body))

    def add_puzzle(self, picture, grid=None, name="Test"):
        """`picture` is a path or an image."""
        data = picture.read_bytes() if isinstance(picture, Path) else encode_jpeg(picture, 95)
        form = {"name": name, "grid": grid or ""}
        return _json(self.http.post("/api/puzzles", files={"picture": ("picture.jpg", data)}, data=form))["id"]

    def new_session(self, picture=None, grid=None, start=True, **fields):
        puzzle_id = self.get("/api/puzzles")[-1]["id"] if picture is None else self.add_puzzle(picture, grid)
        return self.post("/api/sessions", puzzle_id=puzzle_id, start=start, **fields)["id"]

    def control(self, session_id, action, text=""):
        return self.post(f"/api/sessions/{session_id}/control", action=action, text=text)

    def device_link(self, session_id):
        return self.url + self.get(f"/api/sessions/{session_id}/device-link")["path"]

    def detail(self, session_id):
        return self.get(f"/api/sessions/{session_id}")

    def wait_for_turns(self, session_id, count, heard=True):
        """The turns, once `count` have been played to the end; with heard=False, once they have their answers."""
        field = "playback" if heard else "status"

        def finished():
            turns = [turn for turn in self.detail(session_id)["turns"] if turn[field] != "pending"]
            return turns if len(turns) >= count else None

        return wait_for(finished, f"{count} turns")


def _json(response):
    assert response.is_success, f"{response.status_code}: {response.text}"
    return response.json()
