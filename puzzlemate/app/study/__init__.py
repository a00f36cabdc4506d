"""Use cases of a user study: loading it, taking a participant through it, and looking after their data."""
