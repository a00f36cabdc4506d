"""Aria Gen 2, live. The cable controls the glasses, and they push their stream to a server on this machine."""

import queue
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, Literal

from puzzlemate.capture.aria.lens import Lens
from puzzlemate.capture.aria.streaming import START_S, Senses, StatusReporter, explained, undo_later
from puzzlemate.capture.live import LiveSource, Reply
from puzzlemate.capture.sink import Sink, Symptoms
from puzzlemate.capture.speakers import SilentSpeaker
from puzzlemate.errors import UnavailableError
from puzzlemate.media import Speech

Interface = Literal["usb", "wifi", "hotspot"]

_INTERFACES = {"usb": "USB_NCM", "wifi": "WIFI_STA", "hotspot": "WIFI_SAP"}
_WIFI_BATCH_MS = 200
"""Smaller batches overheat the radio."""
_RGB_QUEUE_FRAMES = 2
"""The SDK's default would let twenty seconds of pictures wait for its decoder."""
_POLL_S = 0.1
_VOICE_SLOWNESS, _VOICE_START_S = 1.2, 0.3


@dataclass(frozen=True)
class Say:
    text: str | None
    """None silences the glasses."""


@dataclass(frozen=True)
class AriaGen2:
    interface: Interface = "usb"
    profile: str = "profile9"
    """A profile's name, or the path of a custom one's .json file."""
    serial: str | None = None
    name = "Aria Gen 2"
    symptoms = Symptoms(
        no_first_picture="The glasses take a while. Run `aria_doctor`, turn off any VPN, and let TCP 6768 through.",
        pictures_stopped="Check the glasses' cable or Wi-Fi, their battery and their heat.",
        no_sound="Use a profile with audio, such as profile9, or choose this machine's microphone with --microphone.",
        start_s=START_S,
    )

    def run(self, sink: Sink) -> None:
        from aria import sdk_gen2

        with ExitStack() as stack:
            device = self._connect(sdk_gen2, stack)
            reporter = StatusReporter(device.status, sink)
            reporter.report_if_due()
            with explained("The glasses do not start streaming", "Stop any recording or viewer; run `aria_doctor`."):
                self._configure(sdk_gen2, device)
                undo_later(stack, (receiver := _receiver(sdk_gen2, sink)).stop_server)
                undo_later(stack, device.stop_streaming)
                undo_later(stack, device.stop_tts)
                # In the order of Meta's samples: starting the glasses makes the certificates that the server loads.
                device.start_streaming()
                receiver.start_server()
            while not sink.port.stopping.is_set():
                reporter.report_if_due()
                with suppress(queue.Empty):
                    sink.port.send(_speak(device, sink.port.commands.get(timeout=_POLL_S)))

    def _connect(self, sdk: Any, stack: ExitStack) -> Any:
        client = sdk.DeviceClient()
        client.set_client_config(sdk.DeviceClientConfig())
        remedy = "Plug in the cable, even for Wi-Fi; pair with `aria_gen2 auth pair`, or use aria1 for Gen 1."
        with explained("No Aria Gen 2 answers", remedy):
            device = client.connect(sdk.DeviceTarget(serial=self.serial or ""))
        undo_later(stack, client.disconnect, device)
        return device

    def _configure(self, sdk: Any, device: Any) -> None:
        with suppress(RuntimeError):
            if device.is_streaming():
                device.stop_streaming()  # left over from a run that crashed
        config = sdk.HttpStreamingConfig()
        if self.profile.lower().endswith(".json"):
            config.profile_json = self.profile
        else:
            config.profile_name = self.profile
        config.streaming_interface = getattr(sdk.StreamingInterface, _INTERFACES[self.interface])
        if self.interface != "usb":
            config.batch_period_ms = _WIFI_BATCH_MS
        device.set_streaming_config(config)


class GlassesSpeaker(SilentSpeaker):
    """The glasses read the text in their own voice. They do not say when they finish, so that is estimated."""

    def __init__(self, glasses: LiveSource) -> None:
        super().__init__()
        self._glasses = glasses

    def _sound(self, speech: Speech) -> None:
        self._glasses.command(Say(speech.text))
        if self._stopped.wait(_VOICE_START_S + _VOICE_SLOWNESS * speech.duration_s):
            with suppress(UnavailableError):  # glasses that have been stopped are silent already
                self._glasses.command(Say(None))


def _receiver(sdk: Any, sink: Sink) -> Any:
    from aria.stream_receiver import StreamReceiver

    senses = Senses(sink, Lens(None, on_its_side=False))

    def on_calibration(calibration: Any) -> None:
        senses.lens = Lens(calibration, on_its_side=False)

    receiver = StreamReceiver(enable_image_decoding=True)
    receiver.set_server_config(sdk.HttpServerConfig())
    receiver.set_rgb_queue_size(_RGB_QUEUE_FRAMES)
    receiver.register_device_calib_callback(on_calibration)
    receiver.register_rgb_callback(lambda image, record: senses.on_picture(image.to_numpy_array(), record))
    receiver.register_audio_callback(senses.on_sound)
    receiver.register_eye_gaze_callback(senses.on_gaze)
    receiver.register_hand_pose_callback(senses.on_hands)
    return receiver


def _speak(device: Any, command: Say) -> Reply:
    try:
        if command.text is None:
            device.stop_tts()
        else:
            device.render_tts(command.text)
    except RuntimeError as error:
        return Reply(f"The glasses do not speak ({error}). Plug in their cable, or use this machine's speaker.")
    return Reply()
