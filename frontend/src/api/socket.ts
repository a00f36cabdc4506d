import { decode, encode } from "./wire";

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 4_000;
/** A connection that lasted this long was sound, so the waits start again from the shortest. */
const SOUND_AFTER_MS = 5_000;
const CONNECT_TIMEOUT_MS = 10_000;
const CLOSE_ABNORMAL = 1006;

export interface SocketHandlers<In> {
  onOpen?: () => void;
  onMessage: (message: In, payload: ArrayBuffer) => void;
  /** Returns whether to connect again. */
  onClose: (code: number) => boolean;
}

/** A websocket to this page's server that speaks the wire format, and reconnects with back-off. */
export class Socket<In, Out extends object> {
  private socket?: WebSocket;
  private timer?: number;
  private failures = 0;
  private openedAt = Infinity;

  constructor(
    private readonly path: string,
    private readonly handlers: SocketHandlers<In>,
  ) {
    this.connect();
  }

  get bufferedBytes() {
    return this.socket?.bufferedAmount ?? 0;
  }

  /** Dropped unless connected: on these sockets a late message is worse than none. */
  send(message: Out, payload?: ArrayBuffer) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(encode(message, payload));
  }

  /** For a link that has died silently, which a browser takes minutes to notice. */
  abandon() {
    this.closed(CLOSE_ABNORMAL);
  }

  close() {
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }

  private connect() {
    const socket = (this.socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}${this.path}`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      clearTimeout(this.timer);
      this.openedAt = performance.now();
      this.handlers.onOpen?.();
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => this.handlers.onMessage(...decode<In>(data));
    socket.onclose = ({ code }) => this.closed(code);
    this.timer = setTimeout(() => this.abandon(), CONNECT_TIMEOUT_MS);
  }

  private closed(code: number) {
    this.close();
    if (performance.now() - this.openedAt > SOUND_AFTER_MS) this.failures = 0;
    this.openedAt = Infinity;
    if (!this.handlers.onClose(code)) return;
    const wait = Math.min(FIRST_WAIT_MS * 2 ** this.failures++, LONGEST_WAIT_MS);
    this.timer = setTimeout(() => this.connect(), wait * (0.75 + Math.random() / 4));
  }
}
