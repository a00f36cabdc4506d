"""Building and setting up. Only the standard library may be used before the environment exists."""
