"""The seven tasks: their data, how it is made, the assistants' answers, and their scores."""
