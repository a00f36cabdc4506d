import { Socket } from "../api/socket";
import { Store } from "../api/store";
import * as Api from "../api/types.gen";
import { audioContext, playChime, unlockAudio } from "../audio/output";
import { Capture, obstacle, tryInputs } from "./capture";
import { deviceClockS } from "./clock";
import { declareVoiceCall, deviceName, keepAwake, watchBattery } from "./platform";
import { type DeviceProblem, FINAL_CLOSES } from "./problems";
import { Speaker } from "./speaker";

/** An end can be undone for this long. After it the screen may sleep, and nothing can turn the camera on again. */
const WAIT_FOR_UNDO_S = 600;

export interface DeviceState {
  phase: "off" | "asking" | "connecting" | "connected" | "reconnecting";
  /** The last that the server told. */
  session: Api.SessionState | null;
  problem: DeviceProblem | null;
  capturing: boolean;
  dbfs: number | null;
}

const OFF: DeviceState = { phase: "off", session: null, problem: null, capturing: false, dbfs: null };

/** This browser as a session's camera, microphone and speaker. */
export class DeviceClient extends Store<DeviceState> {
  private socket?: Socket<Api.ToDevice, Api.FromDevice>;
  private capture?: Capture;
  private speaker?: Speaker;
  private connection?: AbortController;
  private endedS = Infinity;
  private batteryPercent: number | null = null;

  constructor() {
    super(OFF);
  }

  /** Call it in a click: it unlocks sound, plays the sound check, and asks for the camera and microphone. */
  async prepare() {
    this.stop(obstacle());
    if (this.state.problem) return false;
    declareVoiceCall();
    unlockAudio();
    this.update({ phase: "asking" });
    const problem = await tryInputs();
    this.update({ phase: problem ? "off" : "connecting", problem });
    if (!problem) playChime();
    return !problem;
  }

  connect(token: string) {
    this.stop();
    this.update({ phase: "connecting" });
    const { signal } = (this.connection = new AbortController());
    this.speaker = new Speaker(audioContext(), (playback) => this.socket?.send(playback));
    this.socket = new Socket(`${Api.DEVICE_SOCKET_PATH}?token=${encodeURIComponent(token)}`, {
      onOpen: () => this.greet(),
      onMessage: (message, payload) => this.receive(message, payload),
      onClose: (code) => this.closed(code),
    });
    keepAwake(signal);
    void watchBattery((percent) => {
      this.batteryPercent = percent;
      this.sendStatus();
    }, signal);
  }

  stop(problem: DeviceProblem | null = null) {
    this.speaker?.flush();
    this.setCapturing(false);
    this.socket?.close();
    this.connection?.abort();
    this.endedS = Infinity;
    this.update({ ...OFF, problem });
  }

  private greet() {
    this.socket?.send({ type: "hello", protocol: Api.PROTOCOL_VERSION, device: deviceName(), clock_s: deviceClockS() });
    this.sendStatus();
  }

  private receive(message: Api.ToDevice, payload: ArrayBuffer) {
    switch (message.type) {
      case "session":
        this.endedS = message.status === "ended" ? Math.min(this.endedS, deviceClockS()) : Infinity;
        this.update({ phase: "connected", session: message });
        return this.setCapturing(message.status === "running");
      case "speech":
        return this.speaker?.play(message, payload);
      case "speech_end":
        return this.speaker?.end(message.utterance_id);
      case "flush":
        return this.speaker?.flush(message.utterance_id);
      case "error":
        return console.warn(`The server refused a message: ${message.message}`);
    }
  }

  private closed(code: number) {
    const final = FINAL_CLOSES[code];
    if (final || deviceClockS() - this.endedS > WAIT_FOR_UNDO_S) {
      this.stop(final);
      return false;
    }
    // Cut off from the server, the page could not learn of a pause.
    this.setCapturing(false);
    this.update({ phase: "reconnecting" });
    return true;
  }

  private setCapturing(wanted: boolean) {
    if (wanted === (this.capture !== undefined)) return;
    this.capture?.stop();
    this.capture = wanted ? this.startCapture() : undefined;
    this.update({ capturing: false, dbfs: null, problem: null });
  }

  private startCapture() {
    return new Capture({
      wantsFrame: () => this.socket?.hasRoom() ?? false,
      onFrame: (jpeg, captured_s) =>
        this.socket?.send({ type: "frame", captured_s, gaze_xy: null, fingertip_xy: null }, jpeg),
      onAudio: (pcm, captured_s, dbfs) => {
        this.socket?.send({ type: "audio", captured_s }, pcm);
        this.update({ dbfs });
      },
      onProblem: (problem) => {
        this.update({ capturing: !problem, problem, dbfs: null });
        this.sendStatus();
      },
    });
  }

  private sendStatus() {
    const { problem } = this.state;
    this.socket?.send({
      type: "status",
      battery_percent: this.batteryPercent,
      temperature_c: null,
      problem: problem && `${problem.title}. ${problem.remedy}`.slice(0, 500),
    });
  }
}

/** The page has one camera, so it is one device, which outlives any route. */
export const device = new DeviceClient();
