import { useEffect, useState } from "react";
import type { Sound } from "../api/types.gen";
import { audioContext } from "../audio/output";
import { SoundQueue } from "../audio/queue";
import type { Feed } from "./feed";

const CAPTION_LINGERS_MS = 2_500;

export function useVoices(feed: Feed, audible: boolean) {
  useEffect(() => {
    if (!audible) return;
    const context = audioContext();
    const queues = { assistant: new SoundQueue(context), wearer: new SoundQueue(context) };
    const unsubscribe = feed.onSound((message, pcm) => {
      if (message.type === "hush") queues.assistant.clear();
      // Queued while sound is blocked, it would be heard long after it was said.
      else if (context.state === "running") queues[message.voice].add(pcm, message.sample_rate);
    });
    return () => {
      unsubscribe();
      Object.values(queues).forEach((queue) => queue.clear());
    };
  }, [feed, audible]);
}

interface Caption extends Pick<Sound, "voice" | "text"> {
  endMs: number;
}

/** What is being said now. Clauses arrive faster than they are spoken, so they add up until the voice is done. */
export function useCaption(feed: Feed) {
  const [caption, setCaption] = useState<Caption | null>(null);
  useEffect(() => {
    let said: Caption | null = null;
    let timer: number | undefined;
    const unsubscribe = feed.onSound((message, pcm) => {
      clearTimeout(timer);
      if (message.type === "hush") return setCaption((said = null));
      const now = performance.now();
      const before = said?.voice === message.voice && now < said.endMs + CAPTION_LINGERS_MS ? said : null;
      const endMs = Math.max(now, before?.endMs ?? 0) + (pcm.byteLength / 2 / message.sample_rate) * 1000;
      setCaption((said = { voice: message.voice, text: `${before?.text ?? ""} ${message.text}`.trim(), endMs }));
      timer = setTimeout(() => setCaption(null), endMs - now + CAPTION_LINGERS_MS);
    });
    return () => {
      unsubscribe();
      clearTimeout(timer);
    };
  }, [feed]);
  return caption;
}
