"""The server's side of the device protocol, scripted by a test; and a source and a loudspeaker to go with it."""

import queue
import threading
from contextlib import suppress

from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from puzzlemate.capture import DeviceLink
from puzzlemate.media import to_pcm16
from puzzlemate.protocol import (
    FROM_DEVICE,
    MAX_MESSAGE_BYTES,
    DeviceStatus,
    Hello,
    SessionState,
    SpeechHeader,
    decode,
    encode,
)
from tests.fakes.room import tone


class FakeSessionServer:
    def __init__(self, status="running", **options):
        self.status, self.port, self._options = status, 0, options
        self.messages, self.paths = [], []
        self.socket = None

    async def __aenter__(self):
        self._server = await serve(self._talk, "127.0.0.1", self.port, max_size=MAX_MESSAGE_BYTES, **self._options)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        await self._server.wait_closed()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/device?token=secret"

    @property
    def link(self):
        return DeviceLink.parse(self.url)

    def received(self, kind):
        return [message for message, _ in self.messages if isinstance(message, kind)]

    async def set_status(self, status):
        self.status = status
        await self.send(SessionState(session_id="s", status=status))

    async def send(self, message, payload=None):
        await self.socket.send(encode(message, payload))

    async def speak(self, utterance_id, text, seconds=0.5):
        await self.send(SpeechHeader(utterance_id=utterance_id, text=text, sample_rate=16_000), to_pcm16(tone(seconds)))

    async def _talk(self, socket):
        self.socket = socket
        self.paths.append(socket.request.path)
        with suppress(ConnectionClosed):
            async for data in socket:
                message, payload = decode(data, FROM_DEVICE)
                if isinstance(message, Hello):
                    await self.set_status(self.status)
                self.messages.append((message, payload))


class ScriptedSource:
    """Yields what a test gives it, raises an exception that it is given, and ends at None."""

    name = "scripted"

    def __init__(self):
        self.opened = self.closed = 0
        self._script = queue.Queue()

    def give(self, *items):
        for item in items:
            self._script.put(item)

    @property
    def drained(self):
        return self._script.empty()

    def stream(self):
        self.opened += 1
        status = DeviceStatus()
        try:
            while True:
                try:
                    item = self._script.get(timeout=0.01)
                except queue.Empty:
                    item = status
                if item is None:
                    return
                if isinstance(item, Exception):
                    raise item
                status = item if isinstance(item, DeviceStatus) else status
                yield item
        finally:
            self.closed += 1


class ScriptedSpeaker:
    """A clause whose text is "endless" plays until it is stopped, and one that says "broken" fails."""

    def __init__(self):
        self.played, self.playing = [], False
        self._stopped = threading.Event()

    def play(self, speech):
        self._stopped.clear()
        if speech.text == "broken":
            raise OSError("unplugged")
        self.played.append(speech.text)
        self.playing = True
        if speech.text == "endless":
            self._stopped.wait()
        self.playing = False

    def stop(self):
        self._stopped.set()
