import numpy as np

from puzzlemate.capture.sound import resample
from puzzlemate.media import SAMPLE_RATE, AudioChunk
from puzzlemate.settings import load_settings
from puzzlemate.simulator.wearer import script
from puzzlemate.speech import Closed, SpeechModels, Thanked, load_voice


def test_the_real_listener_hears_every_line_of_the_wearer():
    settings = load_settings()
    models, voice = SpeechModels.load(settings), load_voice("en_US-john-medium", settings.cache_dir)

    def heard(line):
        speech, listener = voice.say(line), models.listener(settings.listening)
        sound = np.pad(resample(speech.samples, speech.sample_rate, SAMPLE_RATE), (SAMPLE_RATE, 4 * SAMPLE_RATE))
        listener.finished_speaking(0, follow_up=not line.startswith("Hey"))
        return listener.feed(AudioChunk(sound, 0))[-1]

    for line in (*script.QUESTIONS, script.FOLLOW_UP, script.GO_ON, script.PROGRESS, script.FINISHED):
        closed = heard(line)
        assert isinstance(closed, Closed), line
        assert closed.query.text == line.removeprefix("Hey PuzzleMate, ").strip("?.").lower()
    assert isinstance(heard(script.THANKS), Thanked)
