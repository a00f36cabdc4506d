from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from puzzlemate.capture.aria.gen1 import AriaGen1
from puzzlemate.capture.aria.gen2 import AriaGen2
from puzzlemate.capture.gopro import GoPro
from puzzlemate.capture.host_audio import find_device
from puzzlemate.capture.network import NetworkCamera
from puzzlemate.capture.spec import open_source, open_speaker, parse_camera
from puzzlemate.capture.webcam import Webcam
from puzzlemate.errors import BadInputError, UnavailableError
from puzzlemate.media import Speech
from tests.capture.support import interrupt
from tests.fakes.room import tone


@pytest.mark.parametrize(
    ("spec", "camera"),
    [
        ("aria1", AriaGen1()),
        ("Aria-Gen1:wifi, 192.0.2.7, profile=profile12", AriaGen1("192.0.2.7", "profile12")),
        ("aria2:hotspot,profile=Mine.json,serial=1M0", AriaGen2("hotspot", "Mine.json", "1M0")),
        ("gopro:789", GoPro("172.27.189.51")),
        ("GoPro:serial=C3461324500105,res=720,WIDE", GoPro("172.21.105.51", resolution=7, lens=0)),
        ("gopro:wifi,preview,port=9000", GoPro("10.5.5.9", video_port=9000, mode="preview")),
        ("webcam", Webcam(0)),
        ("webcam:1,3840X2160", Webcam(1, (3840, 2160))),
        ("/dev/video2", Webcam("/dev/video2")),
        ("RTSP://u:p@camera.example/a,b", NetworkCamera("rtsp://u:p@camera.example/a,b")),
        ("rtmp-listen", NetworkCamera("rtmp://127.0.0.1:1935/live", listen=True)),
        ("rtmp-listen:0.0.0.0:2000", NetworkCamera("rtmp://0.0.0.0:2000/live", listen=True)),
        ("gopro.mp4", None),
        ("C:\\clips\\walk.vrs", None),
    ],
)
def test_specs_name_cameras(spec, camera):
    assert parse_camera(spec) == camera


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("aria", "Give aria1, aria2"),
        ("", "is no source"),
        ("ftp://host/a.mp4", "is no source"),
        ("aria1:wifi", "needs the glasses' address"),
        ("aria2:gen1.vrs", "path alone"),
        ("gopro", "serial number"),
        ("gopro:789,res=4k", "does not take 'res=4k'"),
        ("gopro:789,port=99999", "does not take"),
        ("rtsp://", "not valid"),
        ("rtsp://host:port/", "not valid"),
    ],
)
def test_a_bad_spec_says_what_to_write(spec, words):
    with pytest.raises(BadInputError, match=words):
        parse_camera(spec)


def test_sound_devices_are_chosen_by_default_number_or_name(host_audio):
    assert [find_device("input", choice).index for choice in (None, "default", "2", "LAPEL")] == [0, 0, 2, 3]
    assert find_device("output", "usb").name == "USB Headset"
    with pytest.raises(UnavailableError, match=r"More than one microphone .* 2: USB Headset; 3: USB Lapel"):
        find_device("input", "usb")
    with pytest.raises(UnavailableError, match="No speaker matches '0'"):
        find_device("output", "0")


def test_without_the_audio_extra_the_install_command_is_given(no_host_audio):
    with pytest.raises(UnavailableError, match=r'pip install "\.\[audio\]"'):
        open_source("webcam")
    with pytest.raises(UnavailableError, match=r"\[audio\].*--speaker none"):
        open_speaker(None, open_source("rtsp://127.0.0.1:1/"))
    with pytest.raises(BadInputError, match="Only Aria Gen 2"):
        open_speaker("glasses", open_source("rtsp://127.0.0.1:1/"))


def test_a_wav_speaker_keeps_what_was_heard_and_never_overwrites(no_host_audio):
    with closing(open_speaker("Answers.WAV", None)) as speaker:
        speaker.play(Speech("Whole.", tone(0.1), 16_000))
        assert len(wavfile.read("Answers.WAV")[1]) == 2205
        interrupt(speaker, Speech("Cut.", tone(60, 22_050), 22_050))
    rate, samples = wavfile.read(Path("Answers.WAV"))
    assert 0.1 <= len(samples) / rate < 60
    with pytest.raises(BadInputError, match="another name"):
        open_speaker("Answers.WAV", None)


def test_the_hosts_speaker_plays_at_its_own_rate_and_recovers_from_a_failure(room, host_audio):
    speech = Speech("Hello.", tone(0.1, 22_050), 22_050)
    with closing(open_speaker("headset", None)) as speaker:
        room.switch("speaker unplugged")
        with pytest.raises(UnavailableError, match="Plug it in again"):
            speaker.play(speech)
        room.switch("speaker unplugged", on=False)
        speaker.play(speech)
        speaker.play(speech)
    played = np.fromfile(room.folder / "played.f32", np.float32).reshape(2, -1)
    assert np.abs(played - tone(0.1, 44_100))[:, 50:-50].max() < 0.01
    assert room.calls() == [("speaker", 2)] * 2
