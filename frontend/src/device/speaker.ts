import type { Playback, SpeechHeader } from "../api/types.gen";
import { type Clip, SoundQueue } from "../audio/queue";

interface Utterance {
  id: string;
  clips: Clip[];
  unplayed: number;
  complete: boolean;
}

/** Plays the assistant's utterances, and reports by the audio clock what really came out. */
export class Speaker {
  private readonly queue: SoundQueue;
  private readonly utterances = new Map<string, Utterance>();

  constructor(
    private readonly context: AudioContext,
    private readonly report: (playback: Playback) => void,
  ) {
    this.queue = new SoundQueue(context);
  }

  play({ utterance_id: id, sample_rate }: SpeechHeader, pcm: ArrayBuffer) {
    // While sound is blocked the clock stands still, and whatever waited would be played long after its question.
    if (this.context.state !== "running" && !this.utterances.has(id)) this.flush();
    const utterance = this.utterances.get(id) ?? { id, clips: [], unplayed: 0, complete: false };
    this.utterances.set(id, utterance);
    utterance.unplayed++;
    const clip = this.queue.add(pcm, sample_rate, () => {
      utterance.unplayed--;
      this.finishIfPlayed(utterance);
    });
    if (utterance.clips.push(clip) === 1) this.reportStart(utterance, clip.startS);
  }

  end(id: string) {
    const utterance = this.utterances.get(id);
    if (!utterance) return;
    utterance.complete = true;
    this.finishIfPlayed(utterance);
  }

  /** Falls silent. `id` is answered even if it never came here. */
  flush(id?: string) {
    this.queue.clear();
    if (id && !this.utterances.has(id)) this.tell(id, "stopped", 0);
    for (const utterance of this.utterances.values()) this.settle(utterance, "stopped");
  }

  /** A silent source that ends as the speech begins: unlike a timer, it waits while sound is blocked. */
  private reportStart(utterance: Utterance, startS: number) {
    const marker = this.context.createBufferSource();
    marker.buffer = this.context.createBuffer(1, 1, this.context.sampleRate);
    marker.connect(this.context.destination);
    marker.onended = () => this.utterances.has(utterance.id) && this.tell(utterance.id, "started", 0);
    marker.start(startS);
  }

  private finishIfPlayed(utterance: Utterance) {
    if (utterance.complete && utterance.unplayed === 0) this.settle(utterance, "finished");
  }

  private settle({ id, clips }: Utterance, state: "finished" | "stopped") {
    const nowS = state === "finished" ? Infinity : this.context.currentTime;
    const played = clips.map(({ startS, durationS }) => Math.min(durationS, Math.max(0, nowS - startS)));
    const playedS = played.reduce((sum, seconds) => sum + seconds, 0);
    this.utterances.delete(id);
    this.tell(id, state, playedS);
  }

  private tell(id: string, state: Playback["state"], playedS: number) {
    this.report({ type: "playback", utterance_id: id, state, played_s: playedS });
  }
}
