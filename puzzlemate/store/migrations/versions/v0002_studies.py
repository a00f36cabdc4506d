"""Studies, their participants, trials and questionnaires, and what analysis adds to a turn."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, DateTime, Double, ForeignKey, Integer, Text, UniqueConstraint

revision = "0002"
down_revision = "0001"

_TIME = DateTime(timezone=True)
_ASKED = "FROM turn_records u WHERE u.session_id = t.session_id AND u.assistant <> 'researcher'"
_VIEWS = (
    """
CREATE VIEW participants AS
SELECT p.id AS participant_id, p.study_id AS study, s.simulated, p.pseudonym AS participant, p.kind, p.slot,
       (p.kind = 'participant' AND p.exclusion IS NULL) AS in_results, p.dropped_out, p.exclusion,
       p.protocol_hash, p.created_at AS enrolled_at, c.version AS consent_version, c.given_at AS consent_at,
       c.audio AS consent_audio, c.images AS consent_images, c.cloud AS consent_cloud,
       c.publication AS consent_publication, c.full_audio AS consent_full_audio, c.full_video AS consent_full_video,
       (SELECT max(r.score) FROM responses r
        WHERE r.participant_id = p.id AND r.step = 'end.sus') AS sus,
       p.interview
FROM participant_records p JOIN studies s ON s.id = p.study_id
LEFT JOIN consents c ON c.participant_id = p.id AND NOT c.superseded
""",
    f"""
CREATE VIEW trials AS
SELECT t.id AS trial_id, p.study_id AS study, s.simulated, t.participant_id, p.pseudonym AS participant,
       t.position, t.attempt, t.puzzle, t.condition, t.protocol_hash, t.session_id, t.created_at AS opened_at,
       (p.kind = 'participant' AND p.exclusion IS NULL AND t.exclusion IS NULL AND t.position > 0
        AND coalesce(t.outcome, '') IN ('solved', 'gave_up', 'timed_out')) AS in_results,
       coalesce(t.exclusion, p.exclusion) AS exclusion, t.outcome, t.duration_s,
       (SELECT count(*) {_ASKED}) AS queries,
       (SELECT count(*) {_ASKED} AND u.status NOT IN ('ok', 'truncated', 'cancelled', 'pending')) AS failed_answers,
       (SELECT avg(u.first_audio_s - u.query_end_s) {_ASKED}) AS mean_latency_s,
       (SELECT avg(u.first_audio_s - u.speech_end_s) {_ASKED}) AS mean_wait_s,
       (SELECT count(*) FROM events e WHERE e.session_id = t.session_id AND e.kind = 'rescue') AS rescues,
       (SELECT count(*) FROM events e
        WHERE e.session_id = t.session_id AND e.kind = 'paused' AND e.text = 'outage') AS outages,
       (SELECT max(r.score) FROM responses r WHERE r.trial_id = t.id AND r.questionnaire = 'nasa_tlx') AS nasa_tlx,
       (SELECT max(r.score) FROM responses r WHERE r.trial_id = t.id AND r.questionnaire = 'sus') AS sus
FROM trial_records t JOIN participant_records p ON p.id = t.participant_id JOIN studies s ON s.id = p.study_id
""",
    """
CREATE VIEW study_turns AS
SELECT u.*, c.text AS query_corrected, t.study, t.simulated, t.participant_id, t.participant, t.trial_id,
       t.position, t.condition, t.in_results
FROM turns u JOIN trials t ON t.session_id = u.session_id LEFT JOIN corrections c ON c.turn_id = u.turn_id
""",
    """
CREATE VIEW answers AS
SELECT r.id AS response_id, p.study, p.simulated, r.participant_id, p.participant, r.trial_id, t.position, t.condition,
       coalesce(t.in_results, p.in_results) AS in_results, r.step, r.questionnaire, a.item, a.value, a.text,
       r.score, r.skipped, r.entered_by, r.answered_at
FROM responses r JOIN participants p ON p.participant_id = r.participant_id
LEFT JOIN answer_records a ON a.response_id = r.id LEFT JOIN trials t ON t.trial_id = r.trial_id
""",
)


def _columns(kind: Any, names: str) -> list[Column[Any]]:
    """A name that ends in ? may be null, and one that ends in ! is part of the primary key."""
    return [
        Column(name.rstrip("?!"), kind, nullable=name.endswith("?"), primary_key=name.endswith("!"))
        for name in names.split()
    ]


def _create(table: str, *parts: Any, parents: dict[str, str], unique: str = "") -> None:
    keys = [
        Column(
            name := marked.rstrip("?!"),
            Text,
            ForeignKey(f"{parent}.id", name=f"fk_{table}_{name}", ondelete="CASCADE"),
            nullable=marked.endswith("?"),
            primary_key=marked.endswith("!"),
        )
        for marked, parent in parents.items()
    ]
    constraints = [UniqueConstraint(*unique.split(), name="_".join(("uq", table, *unique.split())))] if unique else []
    op.create_table(table, *keys, *parts, *constraints)
    for key in keys:
        if not key.primary_key:
            op.create_index(f"ix_{table}_{key.name}", table, [key.name])


def upgrade() -> None:
    _create_study_tables()
    _create_analysis_tables()
    timing = ["session_id", "assistant", "first_audio_s", "query_end_s", "speech_end_s"]
    op.create_index("ix_turn_records_timing", "turn_records", timing)
    op.create_index("ix_events_session_id_kind", "events", ["session_id", "kind"])
    for view in _VIEWS:
        op.execute(view)


def _create_study_tables() -> None:
    of_participant = {"participant_id": "participant_records"}
    _create(
        "studies",
        *_columns(Text, "id! title source? hash"),
        *_columns(JSON, "design"),
        *_columns(Boolean, "simulated"),
        *_columns(_TIME, "created_at frozen_at?"),
        parents={},
    )
    _create(
        "participant_records",
        *_columns(Text, "id! pseudonym kind protocol_hash exclusion? interview?"),
        *_columns(Integer, "slot"),
        *_columns(Boolean, "dropped_out"),
        *_columns(JSON, "preflight?"),
        *_columns(_TIME, "created_at"),
        parents={"study_id": "studies"},
        unique="study_id pseudonym",
    )
    _create(
        "consents",
        *_columns(Text, "id! version entered_by"),
        *_columns(_TIME, "given_at"),
        *_columns(Boolean, "superseded audio images cloud publication full_audio full_video"),
        parents=of_participant,
    )
    _create(
        "trial_records",
        *_columns(Text, "id! puzzle condition protocol_hash outcome? exclusion?"),
        *_columns(Integer, "position attempt"),
        *_columns(Double, "duration_s?"),
        *_columns(_TIME, "created_at"),
        Column("session_id", Text, ForeignKey("sessions.id", name="fk_trial_records_session_id")),
        UniqueConstraint("session_id", name="uq_trial_records_session_id"),
        parents=of_participant,
        unique="participant_id position attempt",
    )
    _create(
        "responses",
        *_columns(Text, "id! step questionnaire entered_by"),
        *_columns(Double, "score?"),
        *_columns(Boolean, "skipped"),
        *_columns(_TIME, "answered_at"),
        parents=of_participant | {"trial_id?": "trial_records"},
        unique="participant_id step",
    )
    _create(
        "answer_records",
        *_columns(Text, "item! text?"),
        *_columns(Double, "value?"),
        parents={"response_id!": "responses"},
    )
    _create(
        "withdrawals",
        *_columns(Text, "participant_id! study_id pseudonym"),
        *_columns(_TIME, "withdrawn_at"),
        parents={},
    )


def _create_analysis_tables() -> None:
    of_turn = {"turn_id!": "turn_records"}
    _create("corrections", *_columns(Text, "text corrected_by"), *_columns(_TIME, "corrected_at"), parents=of_turn)
    _create("added_codes", *_columns(Text, "code! meaning"), parents={"study_id!": "studies"})
    _create("codings", *_columns(Text, "coder! code!"), *_columns(_TIME, "coded_at"), parents=of_turn)
    _create(
        "reasks",
        *_columns(Text, "id! assistant query answer status model? prompt_version? prompt? error?"),
        *_columns(Integer, "max_tokens"),
        *_columns(Double, "answer_ms"),
        *_columns(_TIME, "asked_at"),
        parents={"turn_id": "turn_records"},
    )
