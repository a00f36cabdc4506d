"""Fetches one file from the Hugging Face hub. The hub's own client starts an interrupted file again from nothing."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout
from huggingface_hub import HfFileMetadata, constants, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from puzzlemate.errors import UnavailableError

_REFUSALS = (401, 403, 404)
_WORTH_A_BAR_BYTES = 5_000_000

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


class NotOnHubError(UnavailableError):
    """The hub answered, but has no such file for us."""


@contextmanager
def making(target: Path) -> Iterator[None]:
    """Lets one process at a time make `target`. Check again inside: another may have just made it."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(target.with_name(f"{target.name}.lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            console.print(f"Waiting for another process to finish {target.name}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise UnavailableError(
            f"Cannot write {target}: {error.strerror or error}. Free some space, or set PUZZLEMATE_CACHE_DIR."
        ) from error


def fetch(repo: str, name: str, target: Path) -> None:
    """`target` appears only once it is whole. The caller holds `making`."""
    if target.is_file():
        return
    url = hf_hub_url(repo, name, endpoint=os.environ.get("HF_ENDPOINT"))
    try:
        _download(url, f"{repo}/{target.name}", target)
    except (httpx2.HTTPError, HfHubHTTPError, OfflineModeIsEnabled) as error:
        response = getattr(error, "response", None)
        if response is not None and response.status_code in _REFUSALS:
            raise NotOnHubError(
                f"The model hub does not offer {repo}/{name} (HTTP {response.status_code}). "
                "Check the name, or give a local path in the speech settings."
            ) from error
        cause = f"HTTP {response.status_code}" if response is not None else type(error).__name__
        raise UnavailableError(
            f"Cannot download {repo}/{name} ({cause}). Check the connection and start again: the download resumes."
        ) from error


@retry(
    retry=retry_if_exception_type(httpx2.TransportError),
    stop=stop_after_attempt(3),
    wait=wait_exponential(0.25),
    reraise=True,
)
def _download(url: str, label: str, target: Path) -> None:
    remote = get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    version = re.sub(r"\W", "", remote.etag or "")[:16]
    partial = target.with_name(f"{target.name}.{version}.part")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial.touch()
    if remote.size is None or partial.stat().st_size < remote.size:
        _append_rest(remote, label, partial)
    if not _is_intact(partial, remote):
        partial.unlink()
        raise UnavailableError(f"The download of {label} was damaged and has been removed. Start again.")
    partial.replace(target)


def _append_rest(remote: HfFileMetadata, label: str, partial: Path) -> None:
    have = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    timeout_s = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", remote.location, headers=headers, timeout=timeout_s) as response:
        response.raise_for_status()
        have = have if response.status_code == httpx2.codes.PARTIAL_CONTENT else 0
        size = remote.size or 0
        large = size >= _WORTH_A_BAR_BYTES
        if large:
            console.print(f"{'Resuming' if have else 'Downloading'} {label} ({size / 1e6:.0f} MB, once)")
        columns = (TextColumn(partial.name.split(".")[0]), BarColumn(), DownloadColumn(), TimeRemainingColumn())
        bar = Progress(*columns, console=console, disable=not large, redirect_stdout=False)
        with bar, partial.open("ab" if have else "wb") as file:
            task = bar.add_task(label, total=remote.size, completed=have)
            for block in response.iter_bytes():
                file.write(block)
                bar.advance(task, len(block))
            file.flush()
            os.fsync(file.fileno())


def _is_intact(partial: Path, remote: HfFileMetadata) -> bool:
    """A large file's ETag is its SHA-256."""
    if remote.size is not None and partial.stat().st_size != remote.size:
        return False
    if not re.fullmatch(r"[0-9a-f]{64}", remote.etag or ""):
        return True
    with partial.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == remote.etag
