from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A misspelt setting is an error: in a study, a silently ignored one would change the condition."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
