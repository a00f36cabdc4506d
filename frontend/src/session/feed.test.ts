import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { FakeSocket } from "../testing/FakeSocket";
import { Feed } from "./feed";

const alarm = { type: "alarm", captured_s: 1, produced_s: 1, kind: "video", message: "No picture is arriving." };
const onStale = vi.fn();
let feed: Feed;

beforeEach(() => {
  vi.useFakeTimers();
  FakeSocket.install();
  onStale.mockClear();
  feed = new Feed("s1", onStale);
  feed.open();
  FakeSocket.last.tell({ type: "snapshot", now_s: 5, events: [alarm] });
});

afterEach(() => {
  feed.close();
  vi.useRealTimers();
});

test("after a lost connection the new snapshot replaces the old state, and the detail is fetched again", () => {
  expect(feed.state.alarms.video).toBe(alarm.message);
  FakeSocket.last.hangUp(1006);
  expect(feed.state.connection).toBe("lost");
  vi.advanceTimersByTime(300);
  FakeSocket.made[1]?.tell({ type: "snapshot", now_s: 9, events: [] });
  expect([feed.state.connection, feed.state.alarms]).toEqual(["live", {}]);
  expect(onStale).toHaveBeenCalledTimes(2);
});

test("a normal close is not retried, but the feed can be opened again", () => {
  FakeSocket.last.hangUp(1000);
  vi.advanceTimersByTime(60_000);
  expect([feed.state.connection, FakeSocket.made.length]).toEqual(["closed", 1]);
  feed.open();
  expect(FakeSocket.made).toHaveLength(2);
});
