import { expect, test } from "vitest";
import { decode, encode } from "./wire";

test("a message without a payload is JSON text", () => {
  expect(encode({ type: "seen" })).toBe('{"type":"seen"}');
  expect(decode('{"type":"hush"}')[0]).toEqual({ type: "hush" });
});

test("the length counts the JSON's bytes, big-endian, and the payload follows", () => {
  const data = encode({ t: "é" }, Uint8Array.of(1, 2, 3).buffer) as Uint8Array<ArrayBuffer>;
  expect([...data.slice(0, 4)]).toEqual([0, 0, 0, 10]);
  const [message, payload] = decode(data.buffer);
  expect(message).toEqual({ t: "é" });
  expect([...new Uint8Array(payload)]).toEqual([1, 2, 3]);
});
