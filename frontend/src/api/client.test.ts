import { expect, test, vi } from "vitest";
import { api, apiUrl } from "./client";

const answer = (response: Response) => vi.stubGlobal("fetch", () => Promise.resolve(response));

test("parameters are escaped, and those without a value left out", () => {
  expect(apiUrl("/find", { text: "a&b", size: undefined, offset: 0 })).toBe("/api/find?text=a%26b&offset=0");
});

test("a refusal carries the server's own words", async () => {
  answer(Response.json({ detail: "Start it first." }, { status: 409 }));
  await expect(api.post("/x")).rejects.toMatchObject({ message: "Start it first.", status: 409 });
});

test("a proxy's error page and a dead server are put into words", async () => {
  answer(new Response("<html>", { status: 502 }));
  await expect(api.get("/x")).rejects.toThrow("status 502");
  vi.stubGlobal("fetch", () => Promise.reject(new TypeError("Failed to fetch")));
  await expect(api.get("/x")).rejects.toThrow("still running");
});

test("a reply without a body is no error", async () => {
  answer(new Response(null, { status: 204 }));
  expect(await api.delete("/x")).toBeNull();
});
