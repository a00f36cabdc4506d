"""A protocol with everything that it points to pinned down. This is what freezes, and what the hash covers."""

import hashlib
import json
from typing import Any

from puzzlemate.protocol import Message
from puzzlemate.store.study_records import StudyRecord
from puzzlemate.study.assignment import Assigned, Schedule
from puzzlemate.study.forms import Questionnaire
from puzzlemate.study.protocol import StudyProtocol


class StudyDesign(Message):
    protocol: StudyProtocol
    puzzle_ids: dict[str, str]
    """By name. Each id is a hash of the picture and its grid."""
    settings: dict[str, dict[str, Any]]
    """By condition, with every default written out."""
    prompts: dict[str, str]
    """By condition: the template's name and hash."""
    forms: dict[str, Questionnaire]
    schedule: Schedule

    @property
    def hash(self) -> str:
        return hashlib.sha256(json.dumps(self.model_dump(mode="json"), sort_keys=True).encode()).hexdigest()

    def trials_of(self, slot: int) -> list[Assigned]:
        """The practice, then each trial. Participants beyond the planned number start the schedule again."""
        trials = self.schedule[(slot - 1) % len(self.schedule)]
        taken = {trial.puzzle for trial in trials}
        spare = self.protocol.practice or next(one for one in self.protocol.puzzles if one.name not in taken)
        condition = trials[0].condition if self.protocol.design == "between" else self.protocol.conditions[0].name
        return [Assigned(puzzle=spare.name, condition=condition), *trials]


def design_of(study: StudyRecord) -> StudyDesign:
    return StudyDesign.model_validate(study.design)
