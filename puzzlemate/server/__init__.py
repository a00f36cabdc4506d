"""Routes and sockets over `app`."""
