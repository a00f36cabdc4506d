import { useQuery } from "@tanstack/react-query";
import { Pause, Play } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { apiUrl } from "../api/client";
import type { SessionMedia, Turn } from "../api/types.gen";
import { Button, Card, formatClock } from "../ui";
import { offsetInSound } from "./playback";

const TICK_MS = 200;
const MAX_DRIFT_S = 0.4;

export function Recording({ sessionId, media, turns }: { sessionId: string; media: SessionMedia; turns: Turn[] }) {
  const ends = [media.video_ms[0], media.video_ms.at(-1)].flatMap((ms) => (ms === undefined ? [] : ms / 1000));
  const times = [...ends, ...media.sound.flatMap((one) => [one.start_s, one.start_s + one.duration_s])];
  const [firstS, lastS] = [Math.min(...times), Math.max(...times)];
  const [atS, setAtS] = useState(firstS);
  const [wanted, setWanted] = useState(false);
  const playing = wanted && atS < lastS;
  useEffect(() => {
    if (!playing) return;
    const timer = setInterval(() => setAtS((at) => at + TICK_MS / 1000), TICK_MS);
    return () => clearInterval(timer);
  }, [playing]);
  const frameMs = media.video_ms.findLast((ms) => ms <= atS * 1000) ?? media.video_ms[0];
  const said = turns.findLast((turn) => turn.speech_start_s <= atS);
  return (
    <Card title="Recording" className="recording">
      {frameMs !== undefined && <img src={apiUrl(`/sessions/${sessionId}/video/${frameMs}`)} alt="The wearer's view" />}
      {media.sound.length > 0 && (
        <Sound sessionId={sessionId} offsetS={playing ? offsetInSound(media.sound, atS) : null} />
      )}
      <div className="row">
        <Button
          icon={playing ? Pause : Play}
          aria-label={playing ? "Pause" : "Play"}
          onClick={() => setWanted(!playing)}
        />
        <input
          type="range"
          aria-label="Time"
          min={firstS}
          max={lastS}
          step="any"
          value={atS}
          onChange={(event) => setAtS(event.target.valueAsNumber)}
        />
        <span className="number">{formatClock(atS)}</span>
      </div>
      <p className="small muted">
        {said && `Turn ${said.number}: “${said.query}” ${atS >= said.query_end_s ? said.heard : ""}`}
      </p>
    </Card>
  );
}

/** Follows `offsetS`, and is silent while that is null. It is fetched whole, since only then can a browser seek in it. */
function Sound({ sessionId, offsetS }: { sessionId: string; offsetS: number | null }) {
  const audio = useRef<HTMLAudioElement>(null);
  const { data } = useQuery({
    queryKey: ["sound", sessionId],
    queryFn: async () => (await fetch(apiUrl(`/sessions/${sessionId}/sound`))).blob(),
    staleTime: Infinity,
    gcTime: 0,
  });
  useEffect(() => {
    if (!data || !audio.current) return;
    const url = (audio.current.src = URL.createObjectURL(data));
    return () => URL.revokeObjectURL(url);
  }, [data]);
  useEffect(() => {
    const element = audio.current;
    if (!element?.src || offsetS === null) return element?.pause();
    if (Math.abs(element.currentTime - offsetS) > MAX_DRIFT_S) element.currentTime = offsetS;
    element.play().catch(() => element.pause());
  }, [offsetS]);
  return <audio ref={audio} />;
}
