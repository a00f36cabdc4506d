"""Puzzles, sessions, turns, frames, events and links."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Double, ForeignKey, Integer, Text, UniqueConstraint

revision = "0001"
down_revision = None

_TIME = DateTime(timezone=True)
_TURNS_VIEW = """
CREATE VIEW turns AS
SELECT t.id AS turn_id, t.session_id, s.kind AS session_kind, p.name AS puzzle, t.number, t.asked_at,
       t.query, t.query_raw, t.follow_up, t.answer, t.heard, t.status, t.playback, t.error,
       t.assistant, t.model, t.prompt_version, t.prompt, t.raw_reply,
       t.input_tokens, t.output_tokens, t.reasoning_tokens,
       t.frame_sequence_id, (SELECT count(*) FROM frames f WHERE f.turn_id = t.id) AS frames,
       t.speech_start_s, t.speech_end_s, t.query_end_s, t.first_audio_s, t.playback_end_s,
       t.first_audio_s - t.query_end_s AS latency_s, t.first_audio_s - t.speech_end_s AS wait_s, t.speculated,
       t.transcribe_ms, t.vision_ms, t.model_first_token_ms, t.model_ms, t.answer_ms, t.first_speech_ms
FROM turn_records t JOIN sessions s ON s.id = t.session_id JOIN puzzles p ON p.id = s.puzzle_id
"""


def _required(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names.split()]


def _optional(kind: Any, names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names.split()]


def _session_id(table: str) -> Column[str]:
    key = ForeignKey("sessions.id", name=f"fk_{table}_session_id", ondelete="CASCADE")
    return Column("session_id", Text, key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "puzzles",
        Column("id", Text, primary_key=True),
        *_required(Text, "name media_key"),
        *_optional(Integer, "rows cols"),
        *_required(Integer, "width height"),
        *_required(Boolean, "listed"),
        *_required(_TIME, "created_at"),
    )
    op.create_table(
        "sessions",
        Column("id", Text, primary_key=True),
        Column("puzzle_id", Text, ForeignKey("puzzles.id", name="fk_sessions_puzzle_id"), nullable=False),
        *_required(Text, "name kind status assistant version"),
        *_optional(Text, "end_reason grid model owner"),
        *_required(Boolean, "cloud_allowed"),
        *_required(JSON, "settings"),
        *_required(_TIME, "created_at"),
        *_optional(_TIME, "ended_at lease_until"),
    )
    op.create_table(
        "turn_records",
        Column("id", Text, primary_key=True),
        _session_id("turn_records"),
        *_required(Integer, "number"),
        *_required(_TIME, "asked_at"),
        *_required(Text, "query query_raw assistant status answer heard playback"),
        *_optional(Text, "frame_sequence_id model prompt prompt_version raw_reply error"),
        *_required(Boolean, "follow_up speculated"),
        *_optional(Integer, "input_tokens output_tokens reasoning_tokens"),
        *_optional(JSON, "findings"),
        *_required(Double, "speech_start_s speech_end_s query_end_s"),
        *_optional(Double, "first_audio_s playback_end_s transcribe_ms vision_ms"),
        *_optional(Double, "model_first_token_ms model_ms answer_ms first_speech_ms"),
    )
    turn_key = ForeignKey("turn_records.id", name="fk_frames_turn_id", ondelete="CASCADE")
    op.create_table(
        "frames",
        Column("turn_id", Text, turn_key, primary_key=True),
        Column("position", Integer, primary_key=True),
        *_required(Text, "frame_sequence_id media_key"),
        *_required(Double, "captured_s"),
        *_optional(Double, "gaze_x gaze_y fingertip_x fingertip_y"),
    )
    op.create_table(
        "events",
        Column("sequence", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        _session_id("events"),
        *_required(Text, "id type"),
        *_optional(Text, "kind text"),
        *_required(Double, "captured_s produced_s"),
        *_required(JSON, "data"),
        UniqueConstraint("id", name="uq_events_id"),
    )
    op.create_table(
        "links",
        Column("id", Text, primary_key=True),
        *_required(Text, "token_hash role label"),
        *_optional(Text, "scope"),
        *_required(_TIME, "created_at"),
        *_optional(_TIME, "revoked_at"),
        UniqueConstraint("token_hash", name="uq_links_token_hash"),
    )
    for table, *columns in (
        ("sessions", "status"),
        ("sessions", "created_at"),
        ("turn_records", "asked_at"),
        ("turn_records", "session_id", "number"),
        ("events", "session_id"),
        ("links", "scope"),
    ):
        op.create_index("_".join(("ix", table, *columns)), table, columns)
    op.execute(_TURNS_VIEW)
