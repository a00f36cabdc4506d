"""Downloads, against a loopback server that behaves as the model hub does."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# It reads HF_ENDPOINT once, on import, so a first import under `hub` would send later tests to a closed port.
import huggingface_hub.constants  # noqa: F401
import pytest

from puzzlemate.errors import BadInputError, UnavailableError
from puzzlemate.settings import Settings
from puzzlemate.speech import SpeechModels, load_voice, missing_models
from puzzlemate.speech.cache import voice_files, whisper_folder

VOICE = "en_US-test-low"
WEIGHTS = bytes(range(256)) * 24_000


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.requests.append((self.command, self.path, self.headers["Range"]))
        if any(name in self.path for name in hub.refused):
            return self.send_error(403)
        body = WEIGHTS if self.path.endswith(".onnx") else b"{}"
        start = int((self.headers["Range"] or "bytes=0-")[6:-1]) if hub.takes_ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write((body[::-1] if hub.damages else body)[start:][: hub.cuts_after])
        return None

    do_GET = do_HEAD

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.refused = [], []
        server.takes_ranges, server.damages, server.cuts_after = True, False, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


def test_a_download_shows_progress_on_stderr_and_happens_once(hub, tmp_path, capsys):
    settings = Settings(cache_dir=tmp_path).changed({"speech": {"voice": VOICE}})
    assert missing_models(settings) == ["Whisper base", f"Piper voice {VOICE}"]
    assert hub.requests == []
    assert voice_files(VOICE, tmp_path)[0].read_bytes() == WEIGHTS
    whisper_folder("base", tmp_path)
    printed = capsys.readouterr()
    assert (printed.out, "6.1/6.1 MB" in printed.err) == ("", True)
    assert not any("openai" in path for _, path, _ in hub.requests)
    hub.requests.clear()
    voice_files(VOICE, tmp_path)
    whisper_folder("base", tmp_path)
    assert (hub.requests, missing_models(settings)) == ([], [])


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_an_interrupted_download_leaves_no_model_and_resumes(hub, tmp_path, takes_ranges):
    hub.cuts_after = 1_000_000
    with pytest.raises(UnavailableError, match="resumes"):
        voice_files(VOICE, tmp_path)
    assert not list(tmp_path.rglob("*.onnx"))
    hub.cuts_after, hub.takes_ranges = None, takes_ranges
    assert voice_files(VOICE, tmp_path)[0].read_bytes() == WEIGHTS
    assert hub.requests[-1][2] == "bytes=3000000-"


def test_a_damaged_download_is_not_kept(hub, tmp_path):
    hub.damages = True
    with pytest.raises(UnavailableError, match="damaged"):
        voice_files(VOICE, tmp_path)
    hub.damages = False
    assert voice_files(VOICE, tmp_path)[0].read_bytes() == WEIGHTS


def test_simultaneous_starts_share_one_download(hub, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: voice_files(VOICE, tmp_path)[0].read_bytes(), range(4))) == {WEIGHTS}
    assert sum(method == "GET" and path.endswith(".onnx") for method, path, _ in hub.requests) == 1


def test_the_original_whisper_is_fetched_where_the_ready_one_is_refused(hub, tmp_path):
    hub.refused = ["Systran"]
    with pytest.raises(BadInputError, match="not a whole Whisper model"):
        whisper_folder("base", tmp_path)
    assert hub.requests[-1][:2] == ("GET", "/openai/whisper-base/resolve/main/model.safetensors")
    assert "Whisper base" in missing_models(Settings(cache_dir=tmp_path))


def test_an_unknown_voice_is_named(hub, tmp_path):
    hub.refused = [VOICE]
    with pytest.raises(UnavailableError, match=f"does not offer .*{VOICE}"):
        load_voice(VOICE, tmp_path)


def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnavailableError, match="PUZZLEMATE_CACHE_DIR"):
        load_voice(VOICE, tmp_path / "file")


@pytest.mark.parametrize(
    ("speech", "message"),
    [
        ({"voice": "../nobody"}, "speech.voice"),
        ({"voice": "junk.onnx"}, "does not describe a Piper voice"),
        ({"wake": "openwakeword"}, "wake_model is not set"),
        ({"wake": "openwakeword", "wake_model": "junk.onnx"}, "embedding_model.onnx"),
    ],
)
def test_bad_settings_are_refused_before_any_download(hub, tmp_path, speech, message):
    (tmp_path / "junk.onnx").write_text("junk")
    (tmp_path / "junk.onnx.json").write_text("junk")
    with pytest.raises(BadInputError, match=message):
        SpeechModels.load(Settings(cache_dir=tmp_path).changed({"speech": speech}))
    assert hub.requests == []


def test_a_folder_without_whisper_is_refused(tmp_path):
    with pytest.raises(BadInputError, match=r"model\.bin"):
        whisper_folder(str(tmp_path), tmp_path)
