import { vi } from "vitest";
import { decode, encode } from "../api/wire";

/** Stands in for WebSocket, with the test as its server. */
export class FakeSocket {
  static readonly OPEN = 1;
  static made: FakeSocket[] = [];

  static install() {
    FakeSocket.made = [];
    vi.stubGlobal("WebSocket", FakeSocket);
    vi.stubGlobal("location", { origin: "http://127.0.0.1:8765" });
  }

  static get last() {
    return FakeSocket.made.at(-1)!;
  }

  readonly sent: { type: string }[] = [];
  readyState = 0;
  bufferedAmount = 0;
  onopen?: () => void;
  onmessage?: (event: { data: string | ArrayBuffer }) => void;
  onclose?: (event: { code: number }) => void;

  constructor(readonly url: string) {
    FakeSocket.made.push(this);
  }

  send(data: string | Uint8Array<ArrayBuffer>) {
    this.sent.push(decode<{ type: string }>(typeof data === "string" ? data : data.buffer)[0]);
  }

  close() {
    this.readyState = 3;
  }

  accept() {
    this.readyState = FakeSocket.OPEN;
    this.onopen?.();
  }

  tell(message: object) {
    this.onmessage?.({ data: encode(message) as string });
  }

  hangUp(code: number) {
    this.close();
    this.onclose?.({ code });
  }
}
