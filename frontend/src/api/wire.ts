const LENGTH_BYTES = 4;

/** JSON text; or, with a payload, the JSON's length in four big-endian bytes, the JSON, and the payload. */
export function encode(message: object, payload?: ArrayBuffer): string | Uint8Array<ArrayBuffer> {
  const json = JSON.stringify(message);
  if (!payload) return json;
  const header = new TextEncoder().encode(json);
  const data = new Uint8Array(LENGTH_BYTES + header.length + payload.byteLength);
  new DataView(data.buffer).setUint32(0, header.length);
  data.set(header, LENGTH_BYTES);
  data.set(new Uint8Array(payload), LENGTH_BYTES + header.length);
  return data;
}

export function decode<Message>(data: string | ArrayBuffer): [Message, ArrayBuffer] {
  if (typeof data === "string") return [JSON.parse(data) as Message, new ArrayBuffer(0)];
  const length = new DataView(data).getUint32(0);
  const json = new TextDecoder().decode(new Uint8Array(data, LENGTH_BYTES, length));
  return [JSON.parse(json) as Message, data.slice(LENGTH_BYTES + length)];
}
