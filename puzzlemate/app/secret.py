"""The researcher's token: made at first start, and kept in the data folder for its owner alone."""

import secrets
from pathlib import Path

from puzzlemate.errors import BadInputError, UnavailableError
from puzzlemate.files import read_text_file, write_durably

_MIN_LENGTH = 16


def researcher_token(data_dir: Path) -> str:
    path = data_dir / "token"
    if not path.exists():
        try:
            write_durably(path, secrets.token_urlsafe(24).encode(), mode=0o600)
        except OSError as error:
            raise UnavailableError(f"Cannot write {path}: {error.strerror}. Set PUZZLEMATE_DATA_DIR.") from error
    token = read_text_file(path).strip()
    if len(token) < _MIN_LENGTH or not token.replace("-", "").replace("_", "").isalnum() or not token.isascii():
        raise BadInputError(f"{path} must hold {_MIN_LENGTH} or more letters and digits. Delete it for a new token.")
    return token
