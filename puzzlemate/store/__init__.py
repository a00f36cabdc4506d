"""Everything that is kept: SQL tables, and the media files that their rows name. Calls block."""

from puzzlemate.store.store import Store

__all__ = ["Store"]
