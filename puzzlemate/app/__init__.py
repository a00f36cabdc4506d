"""Use cases: they wire the other packages together for the server and the commands."""
