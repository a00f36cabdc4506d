"""A session as asynchronous stages: the same code serves live sessions, replays and the demo."""

from puzzlemate.pipeline.plan import SessionPlan
from puzzlemate.pipeline.playback import Send
from puzzlemate.pipeline.session import TICK_S, Session

__all__ = ["TICK_S", "Send", "Session", "SessionPlan"]
