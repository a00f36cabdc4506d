// Generated from the server's models by `npm run types`. Do not edit.

export type AlarmKind = "device" | "video" | "audio" | "storage";
export type AnswerStatus =
  "ok" | "truncated" | "empty" | "blocked" | "timeout" | "error" | "no_picture" | "no_consent" | "fallback" | "ignored";
export type AssistantName = "local" | "mllm" | "grounded";
export type Event = StatusChanged | ListeningChanged | Level | Transcript | TurnStored | DeviceChanged | Alarm | Noted;
export type FromDevice = Hello | AudioHeader | FrameHeader | Playback | DeviceStatus;
export type ListeningState = "off" | "idle" | "hearing" | "thinking" | "speaking" | "follow_up";
export type NoteKind =
  | "wake"
  | "thanks"
  | "ignored"
  | "thinking_aloud"
  | "speculation_dropped"
  | "audio_gap"
  | "said"
  | "rescue"
  | "error"
  | "note";
export type PlaybackOutcome = "pending" | "played" | "cut_off" | "unheard" | "unconfirmed";
export type Role = "researcher" | "analyst" | "rater" | "participant" | "device";
export type SessionKind = "live" | "replay" | "demo";
export type SessionStatus = "ready" | "running" | "paused" | "ended";
export type ToDevice = SessionState | SpeechHeader | SpeechEnd | Flush | Refusal;
export type ToMonitor =
  | Snapshot
  | Preview
  | Sound
  | Hush
  | StatusChanged
  | ListeningChanged
  | Level
  | Transcript
  | TurnStored
  | DeviceChanged
  | Alarm
  | Noted;
export type TurnStatus =
  | (
      | "ok"
      | "truncated"
      | "empty"
      | "blocked"
      | "timeout"
      | "error"
      | "no_picture"
      | "no_consent"
      | "fallback"
      | "ignored"
    )
  | ("pending" | "cancelled" | "interrupted");

export interface Adjudication {
  /**
   * @minItems 1
   * @maxItems 100
   */
  runs: [string, ...string[]];
  verdict: "right" | "wrong" | "unsure";
}
export interface Alarm {
  captured_s: number;
  produced_s: number;
  type: "alarm";
  kind: "device" | "video" | "audio" | "storage";
  message: string | null;
}
/**
 * Its payload is 16 kHz mono 16-bit little-endian PCM.
 */
export interface AudioHeader {
  type: "audio";
  captured_s: number;
}
export interface BenchFigure {
  name: string;
  caption: string;
}
export interface BenchItem {
  id: string;
  task: number;
  camera: string;
  puzzle: string;
  truth: string;
  paired: boolean;
  session_id: string | null;
  cloud_allowed: boolean;
}
export interface BenchLibrary {
  runs: BenchRun[];
  sets: BenchSet[];
  problems: string[];
}
export interface BenchRun {
  id: string;
  name: string;
  assistant: string;
  suite: string;
  data: string;
  fingerprint: string;
  planned: number;
  created_at: string;
}
export interface BenchSet {
  id: string;
  name: string;
  folder: string;
  frozen: boolean;
  version: number | null;
  hash: string | null;
  rendered: boolean;
}
export interface BenchReplies {
  total: number;
  replies: BenchReply[];
}
export interface BenchReply {
  run: string;
  question: string;
  task: string;
  camera: string | null;
  condition: string;
  media: ("picture" | "video")[];
  prompt: string;
  text: string;
  raw_text: string | null;
  error: string | null;
  outcome: "right" | "wrong" | "unparsed" | "cut" | "error" | "unrated";
  value: number | null;
  answer: string;
  truth: string;
}
export interface BenchResults {
  suite: string;
  title: string;
  tables: ReportTable[];
  figures: BenchFigure[];
  notes: string[];
}
export interface ReportTable {
  title: string;
  headings: string[];
  lines: ReportLine[];
  note: string;
}
export interface ReportLine {
  camera: string;
  assistant: string;
  source: "measured" | "baseline" | "published";
  cells: ReportCell[];
}
export interface ReportCell {
  text: string;
  details: string[];
  key: CellKey | null;
}
/**
 * Selects the items behind a cell.
 */
export interface CellKey {
  suite: string;
  assistant: string;
  camera: string | null;
  task: string;
  metric: string;
}
export interface BenchSetDetail {
  set: BenchSet;
  items: BenchItem[];
  warnings: string[];
}
/**
 * `say` speaks `text` as the researcher's reply, `note` logs it, and `reopen` undoes a false "thank you".
 */
export interface Control {
  action: "start" | "pause" | "stop" | "wake" | "cancel" | "repeat" | "say" | "note" | "reopen";
  text?: string;
}
export interface DeviceChanged {
  captured_s: number;
  produced_s: number;
  type: "device";
  name: string | null;
  battery_percent: number | null;
  temperature_c: number | null;
}
export interface DeviceLinkInfo {
  url: string;
  path: string;
  qr_code: string;
  phone_ready: boolean;
}
export interface DeviceStatus {
  type: "status";
  battery_percent: number | null;
  temperature_c: number | null;
  problem: string | null;
}
export interface Dispute {
  reply: ReplyToRate;
  verdicts: {
    [k: string]: "right" | "wrong" | "unsure";
  };
}
/**
 * Nothing here tells which assistant or camera it came from.
 */
export interface ReplyToRate {
  key: string;
  task: number;
  text: string;
  truth: string;
  verdict: ("right" | "wrong" | "unsure") | null;
}
export interface StatusChanged {
  captured_s: number;
  produced_s: number;
  type: "status";
  status: "ready" | "running" | "paused" | "ended";
  reason: string | null;
}
export interface ListeningChanged {
  captured_s: number;
  produced_s: number;
  type: "listening";
  state: "off" | "idle" | "hearing" | "thinking" | "speaking" | "follow_up";
}
export interface Level {
  captured_s: number;
  produced_s: number;
  type: "level";
  dbfs: number;
}
/**
 * The open query so far. Empty text clears it.
 */
export interface Transcript {
  captured_s: number;
  produced_s: number;
  type: "transcript";
  text: string;
}
/**
 * Sent for each stored state of a turn; the last has a `playback` other than `pending`.
 */
export interface TurnStored {
  captured_s: number;
  produced_s: number;
  type: "turn";
  turn: Turn;
}
/**
 * A question and its answer; docs/data.md defines each field.
 */
export interface Turn {
  id: string;
  session_id: string;
  number: number;
  asked_at: string;
  query: string;
  query_raw: string;
  follow_up: boolean;
  assistant: string;
  status:
    | (
        | "ok"
        | "truncated"
        | "empty"
        | "blocked"
        | "timeout"
        | "error"
        | "no_picture"
        | "no_consent"
        | "fallback"
        | "ignored"
      )
    | ("pending" | "cancelled" | "interrupted");
  frame_sequence_id: string | null;
  frame_times_s: number[];
  model: string | null;
  prompt: string | null;
  prompt_version: string | null;
  raw_reply: string | null;
  answer: string;
  heard: string;
  playback: "pending" | "played" | "cut_off" | "unheard" | "unconfirmed";
  error: string | null;
  tokens: TokenUse;
  findings: Findings | null;
  speculated: boolean;
  speech_start_s: number;
  speech_end_s: number;
  query_end_s: number;
  first_audio_s: number | null;
  playback_end_s: number | null;
  stage_ms: {
    [k: string]: number;
  };
}
export interface TokenUse {
  input: number | null;
  output: number | null;
  reasoning: number | null;
}
/**
 * What the vision engine saw, in pixels of one of the turn's frames.
 */
export interface Findings {
  frame_index: number;
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  board: [number, number][] | null;
  gaps: SeenGap[];
  pieces: SeenPiece[];
}
export interface SeenGap {
  /**
   * @minItems 2
   * @maxItems 2
   */
  slot: [number, number];
  /**
   * @minItems 2
   * @maxItems 2
   */
  xy: [number, number];
}
export interface SeenPiece {
  /**
   * @minItems 4
   * @maxItems 4
   */
  box: [number, number, number, number];
  slot: [number, number] | null;
  turn_cw_deg: number | null;
  confidence: number;
}
/**
 * Anything else that an analyst may need: it happened, but it is not a turn.
 */
export interface Noted {
  captured_s: number;
  produced_s: number;
  type: "noted";
  kind:
    | "wake"
    | "thanks"
    | "ignored"
    | "thinking_aloud"
    | "speculation_dropped"
    | "audio_gap"
    | "said"
    | "rescue"
    | "error"
    | "note";
  text: string;
  by: "wearer" | "system" | "researcher";
  detail: {
    [k: string]: string | number | null;
  };
}
/**
 * Fall silent now, and drop what is queued.
 */
export interface Flush {
  type: "flush";
  utterance_id: string;
}
/**
 * Its payload is an upright JPEG at full resolution.
 */
export interface FrameHeader {
  type: "frame";
  captured_s: number;
  gaze_xy: [number, number] | null;
  fingertip_xy: [number, number] | null;
}
export interface Hello {
  type: "hello";
  protocol: number;
  device: string;
  clock_s: number;
}
/**
 * The loudspeaker's own account of an utterance. `stopped` answers a flush.
 */
export interface Playback {
  type: "playback";
  utterance_id: string;
  state: "started" | "finished" | "stopped";
  played_s: number;
}
export interface Health {
  status: "ok";
  sessions: number;
}
/**
 * The assistant was cut off: drop its queued sound.
 */
export interface Hush {
  type: "hush";
}
export interface ItemGap {
  /**
   * @minItems 4
   * @maxItems 4
   */
  box: [number, number, number, number];
  /**
   * @minItems 2
   * @maxItems 2
   */
  slot: [number, number];
}
export interface ItemProposal {
  photo: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  size: [number, number];
  pieces: ProposedPiece[];
  cells: ProposedCell[];
  puzzle_id: string;
  session_id: string | null;
  cloud_allowed: boolean;
}
export interface ProposedPiece {
  /**
   * @minItems 4
   * @maxItems 4
   */
  box: [number, number, number, number];
  slot: [number, number] | null;
  right_way_round: boolean;
}
export interface ProposedCell {
  /**
   * @minItems 4
   * @maxItems 4
   */
  box: [number, number, number, number];
  /**
   * @minItems 2
   * @maxItems 2
   */
  slot: [number, number];
  empty: boolean;
}
/**
 * What a token may do.
 */
export interface Link {
  id: string;
  role: "researcher" | "analyst" | "rater" | "participant" | "device";
  scope: string | null;
  label: string;
  created_at: string;
  revoked_at: string | null;
}
export interface NewBenchItem {
  task: number;
  in_words_too?: boolean;
  camera: string;
  puzzle_id: string;
  pieces: [number, number, number, number][];
  gaps: ItemGap[];
  answer: boolean | number | number[];
  board?: [number, number, number, number] | null;
  pair_with?: string | null;
  session_id?: string | null;
  cloud_allowed?: boolean;
}
export interface NewBenchSet {
  name: string;
}
export interface NewRater {
  name: string;
  /**
   * @minItems 1
   * @maxItems 100
   */
  runs: [string, ...string[]];
}
export interface NewSession {
  puzzle_id: string;
  name?: string;
  assistant?: ("local" | "mllm" | "grounded") | null;
  model?: string | null;
  start?: boolean;
}
export interface PictureGuess {
  preview: string;
  corners: [number, number][];
  grid: string | null;
}
/**
 * Its payload is a small JPEG. The next comes only after a Seen, so a slow viewer gets fewer, never older, ones.
 */
export interface Preview {
  type: "preview";
  age_s: number;
}
/**
 * The body of every 4xx and 5xx reply.
 */
export interface Problem {
  detail: string;
}
export interface PuzzleChange {
  name: string;
  grid: string | null;
}
export interface PuzzleRecord {
  id: string;
  name: string;
  rows: number | null;
  cols: number | null;
  width: number;
  height: number;
  created_at: string;
}
export interface RaterLink {
  id: string;
  name: string;
  url: string;
  path: string;
  rated: number;
  total: number;
}
export interface RaterPair {
  /**
   * @minItems 2
   * @maxItems 2
   */
  raters: [string, string];
  kappa: number | null;
  replies: number;
}
export interface RaterQueue {
  rater: string;
  replies: ReplyToRate[];
}
export interface RaterVerdict {
  rater: string;
  verdict: "right" | "wrong" | "unsure";
}
export interface RatingStatus {
  total: number;
  rated: number;
  links: RaterLink[];
  alpha: number | null;
  rated_twice: number;
  pairs: RaterPair[];
  disputes: Dispute[];
}
export interface Refusal {
  type: "error";
  message: string;
}
export interface Seen {
  type: "seen";
}
export interface ServerInfo {
  version: string;
  role: "researcher" | "analyst" | "rater" | "participant" | "device";
  assistant: "local" | "mllm" | "grounded";
  model: string | null;
  known_models: string[];
  pause_s: number;
  demo_session_id: string | null;
}
export interface SessionDetail {
  session: SessionRecord;
  turns: Turn[];
  events: (StatusChanged | ListeningChanged | Level | Transcript | TurnStored | DeviceChanged | Alarm | Noted)[];
}
export interface SessionRecord {
  id: string;
  name: string;
  kind: "live" | "replay" | "demo";
  status: "ready" | "running" | "paused" | "ended";
  end_reason: string | null;
  puzzle_id: string;
  puzzle_name: string;
  grid: string | null;
  assistant: string;
  model: string | null;
  cloud_allowed: boolean;
  created_at: string;
  ended_at: string | null;
  turn_count: number;
}
/**
 * A device captures only while the status is `running`.
 */
export interface SessionState {
  type: "session";
  session_id: string;
  status: "ready" | "running" | "paused" | "ended";
  reason: string | null;
}
/**
 * The first message on a monitor's socket. Turns and logged events are then fetched by HTTP.
 */
export interface Snapshot {
  type: "snapshot";
  now_s: number;
  events: (StatusChanged | ListeningChanged | Level | Transcript | TurnStored | DeviceChanged | Alarm | Noted)[];
}
/**
 * Its payload is mono 16-bit PCM: the assistant's voice, and a simulated wearer's. No microphone is relayed.
 */
export interface Sound {
  type: "sound";
  voice: "assistant" | "wearer";
  text: string;
  sample_rate: number;
}
export interface SpeechEnd {
  type: "speech_end";
  utterance_id: string;
}
/**
 * One clause of an utterance. Its payload is mono 16-bit little-endian PCM.
 */
export interface SpeechHeader {
  type: "speech";
  utterance_id: string;
  text: string;
  sample_rate: number;
}

export const PROTOCOL_VERSION = 1;
export const DEVICE_SOCKET_PATH = "/ws/device";
export const MAX_HEADER_BYTES = 8192;
export const MAX_MESSAGE_BYTES = 8000000;
export const MAX_FRAME_PIXELS = 16000000;
export const MAX_AUDIO_MESSAGE_S = 2;
export const MAX_MESSAGES_PER_S = 300;
export const CLOSE_BAD_MESSAGE = 4400;
export const CLOSE_BAD_LINK = 4401;
export const CLOSE_REPLACED = 4409;
export const CLOSE_FLOODING = 4429;
export const SAMPLE_RATE = 16000;
export const MAX_PIECES = 2000;
export const MAX_FILE_BYTES = 100000000;
export const SURE = 0.8;
