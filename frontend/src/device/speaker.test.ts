import { beforeEach, expect, test } from "vitest";
import type { Playback } from "../api/types.gen";
import { FakeAudio } from "../testing/FakeAudio";
import { Speaker } from "./speaker";

let audio: FakeAudio;
let speaker: Speaker;
let reports: Playback[];

beforeEach(() => {
  [audio, reports] = [new FakeAudio(), []];
  speaker = new Speaker(audio.context, (report) => reports.push(report));
});

function clause(seconds: number, id = "u1") {
  speaker.play({ type: "speech", utterance_id: id, text: "", sample_rate: 1000 }, new ArrayBuffer(2000 * seconds));
}

const told = () => reports.map((report) => `${report.utterance_id} ${report.state} ${report.played_s.toFixed(1)}`);

test("clauses play end to end, and the utterance finishes when its last one has", () => {
  clause(1);
  clause(2);
  speaker.end("u1");
  const [first, second] = audio.sources.filter(({ buffer }) => buffer.duration >= 1);
  expect(second!.startS).toBe(first!.startS + 1);
  expect(told()).toEqual([]);
  audio.advance(2.9);
  expect(told()).toEqual(["u1 started 0.0"]);
  audio.advance(0.2);
  expect(told()).toEqual(["u1 started 0.0", "u1 finished 3.0"]);
});

test("a wait for the next clause is neither the end nor time played", () => {
  clause(1);
  audio.advance(5);
  clause(1);
  audio.advance(5);
  expect(told()).toEqual(["u1 started 0.0"]);
  speaker.end("u1");
  expect(told().at(-1)).toBe("u1 finished 2.0");
});

test("a flush silences what is queued, and says how much was heard", () => {
  clause(1);
  clause(2);
  speaker.end("u1");
  audio.advance(1.53);
  speaker.flush("u1");
  expect(audio.sources.every(({ stopped }) => stopped)).toBe(true);
  audio.advance(5);
  expect(told()).toEqual(["u1 started 0.0", "u1 stopped 1.5"]);
});

test("a flush is answered even for an utterance that never came", () => {
  speaker.flush("u9");
  expect(told()).toEqual(["u9 stopped 0.0"]);
});

test("while sound is blocked nothing counts as played, and old answers do not pile up", () => {
  audio.state = "suspended";
  clause(1, "u1");
  speaker.end("u1");
  clause(1, "u2");
  expect(told()).toEqual(["u1 stopped 0.0"]);
});
