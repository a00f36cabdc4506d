"""One adapter a provider. Each imports its SDK, so the gateway imports only the one that it needs."""
