"""Where each model's files are, fetching them on first use. A model that is there costs no network request."""

import hashlib
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from puzzlemate.errors import BadInputError
from puzzlemate.settings import Settings

_WHISPER_SIZE = re.compile(r"(tiny|base|small|medium)(\.en)?|large-v2")
_VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]{2,3})_[A-Z]{2})-(?P<speaker>\w+)-(?P<quality>[a-z_]+)")
_READY_FILES = ("config.json", "tokenizer.json", "vocabulary.txt", "model.bin")
_SOURCE_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
_WAKE_STAGES = ("melspectrogram.onnx", "embedding_model.onnx")


def missing_models(settings: Settings) -> list[str]:
    """What a start would have to download, or would fail to find. Downloads nothing."""
    speech, missing = settings.speech, []
    if not (_is_converted(_cached_whisper(speech.whisper, settings.cache_dir)) or _is_own_whisper(speech.whisper)):
        missing.append(f"Whisper {speech.whisper}")
    if not all(file.is_file() for file in _voice_files(speech.voice, settings.cache_dir)):
        missing.append(f"Piper voice {speech.voice}")
    if speech.wake == "openwakeword":
        try:
            wake_files(speech.wake_model)
        except BadInputError:
            missing.append(f"openWakeWord model {speech.wake_model or '(speech.wake_model is not set)'}")
    return missing


def whisper_folder(name: str, cache_dir: Path) -> Path:
    """A folder in CTranslate2's layout, for a size's name or a user's folder in either layout."""
    own = Path(name).expanduser()
    if not _WHISPER_SIZE.fullmatch(name):
        if not _is_own_whisper(name):
            raise BadInputError(
                f"speech.whisper is {name!r}, neither a size such as base nor a Whisper folder. A folder needs "
                f"model.bin and tokenizer.json, or {', '.join(_SOURCE_FILES)}."
            )
        if _is_converted(own):
            return own
    folder = _cached_whisper(name, cache_dir)
    if not _is_converted(folder):
        _make_whisper(name, folder)
    return folder


def voice_files(name: str, cache_dir: Path) -> tuple[Path, Path]:
    """The model and its JSON description."""
    files = _voice_files(name, cache_dir)
    if all(file.is_file() for file in files):
        return files
    parts = _VOICE_NAME.fullmatch(name)
    if not parts:
        raise BadInputError(
            f"speech.voice is {name!r}, neither a Piper voice's name such as en_US-ljspeech-medium "
            "nor an .onnx file with its .onnx.json beside it."
        )
    from puzzlemate.speech.download import fetch, making

    hub_folder = "/".join(parts.group("language", "locale", "speaker", "quality"))
    with making(files[0]):
        for file in reversed(files):
            fetch("rhasspy/piper-voices", f"{hub_folder}/{file.name}", file)
    return files


def wake_files(model: Path | None) -> list[Path]:
    """openWakeWord's three stages, in the order that sound passes through them."""
    if model is None:
        raise BadInputError("speech.wake is openwakeword, but speech.wake_model is not set. See docs/speech.md.")
    model = model.expanduser()
    files = [*(model.with_name(stage) for stage in _WAKE_STAGES), model]
    for file in reversed(files):
        if not file.is_file():
            raise BadInputError(f"openWakeWord needs {file}, which is not there. docs/speech.md says how to get it.")
    return files


def _make_whisper(name: str, folder: Path) -> None:
    """Builds beside `folder` and renames, so that a folder that is there is whole."""
    from puzzlemate.speech.download import NotOnHubError, fetch, making

    staging, source = folder.with_name(f"{folder.name}.part"), folder.with_name(f"{folder.name}.source")
    with making(folder):
        if _is_converted(folder):
            return
        if not _WHISPER_SIZE.fullmatch(name):
            _convert(Path(name).expanduser(), staging)
        else:
            try:
                for file in _READY_FILES:
                    fetch(f"Systran/faster-whisper-{name}", file, staging / file)
            except NotOnHubError:
                shutil.rmtree(staging, ignore_errors=True)
                for file in _SOURCE_FILES:
                    fetch(f"openai/whisper-{name}", file, source / file)
                _convert(source, staging)
        shutil.rmtree(folder, ignore_errors=True)
        staging.replace(folder)
        shutil.rmtree(source, ignore_errors=True)


def _convert(source: Path, target: Path) -> None:
    from safetensors import SafetensorError

    from puzzlemate.speech.convert import convert_whisper
    from puzzlemate.speech.download import console

    console.print("Converting Whisper for CTranslate2 (a few seconds, once)")
    try:
        convert_whisper(source, target)
    except (KeyError, ValueError, TypeError, SafetensorError) as error:
        raise BadInputError(
            f"{source} is not a whole Whisper model ({error!r}). Replace or delete that folder."
        ) from error


def _cached_whisper(name: str, cache_dir: Path) -> Path:
    """A user's folder is known by its path and its weights' age, so that new weights are converted anew."""
    if not _WHISPER_SIZE.fullmatch(name):
        weights = Path(name).expanduser().absolute() / "model.safetensors"
        version = weights.stat().st_mtime_ns if weights.is_file() else 0
        name = hashlib.sha256(f"{weights}@{version}".encode()).hexdigest()[:16]
    return cache_dir / "whisper" / name


def _voice_files(name: str, cache_dir: Path) -> tuple[Path, Path]:
    model = cache_dir / "voices" / f"{name}.onnx" if _VOICE_NAME.fullmatch(name) else Path(name).expanduser()
    return model, Path(f"{model}.json")


def _is_own_whisper(name: str) -> bool:
    folder = Path(name).expanduser()
    return not _WHISPER_SIZE.fullmatch(name) and (_is_converted(folder) or _holds(folder, _SOURCE_FILES))


def _is_converted(folder: Path) -> bool:
    return _holds(folder, ("model.bin", "tokenizer.json"))


def _holds(folder: Path, files: Iterable[str]) -> bool:
    return all((folder / file).is_file() for file in files)
