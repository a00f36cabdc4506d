from typing import TYPE_CHECKING, Annotated, Any

import typer

from puzzlemate.cli.options import AssistantFlag, BaseUrl, Config, ModelFlag, progress, settings_from

if TYPE_CHECKING:
    from puzzlemate.app.service import Service

Host = Annotated[str | None, typer.Option(help="The address to listen on; loopback by default.")]
Port = Annotated[int | None, typer.Option(help="8765 by default; 0 takes any free port.")]
Lan = Annotated[
    bool, typer.Option("--lan", help="Offer HTTPS to the local network, so that a phone can be the camera.")
]


def command(
    host: Host = None,
    port: Port = None,
    lan: Lan = False,
    assistant: AssistantFlag = None,
    model: ModelFlag = None,
    base_url: BaseUrl = None,
    config: Config = None,
) -> None:
    """Run the server and its monitor."""
    from puzzlemate.server.running import serve

    async def on_ready(service: "Service") -> None:
        announce(service, "/")

    serve(settings_from(config, assistant, model, base_url, server=server_flags(host, port, lan)), on_ready)


def server_flags(host: str | None, port: int | None, lan: bool) -> dict[str, Any]:
    return {"host": host or ("0.0.0.0" if lan else None), "port": port, "https": lan or None}


def announce(service: "Service", path: str) -> str:
    address = service.address
    page = f"{path}?token={service.token}"
    url = (address.shared_url if address.public_url else address.local_url) + page
    progress.print("PuzzleMate is running; Ctrl-C stops it. Keep this address to yourself, as it holds the token:")
    print(url, flush=True)
    if address.shared_url + page != url:
        progress.print(f"From another machine: {address.shared_url}{page}")
    if address.https and service.settings.server.certificate is None:
        progress.print("The certificate is self-signed, so each browser asks once whether to go on.")
    return url
