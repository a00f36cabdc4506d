import { BellOff, BellRing, Siren } from "lucide-react";
import { useEffect, useState } from "react";
import { useStore } from "../api/store";
import type { AlarmKind } from "../api/types.gen";
import { playAlarm, unlockAudio, useAudioBlocked } from "../audio/output";
import { Button, useShortcuts } from "../ui";
import type { Feed } from "./feed";
import { ALARM } from "./labels";

const REPEAT_MS = 4_000;

export function Alarms({ feed, audible }: { feed: Feed; audible: boolean }) {
  const standing = Object.entries(useStore(feed, "alarms")).filter(([, message]) => message) as [AlarmKind, string][];
  if (!standing.length) return null;
  return (
    <div className="alarms">
      <Siren />
      <div className="stack tight" role="alert">
        {standing.map(([kind, message]) => (
          <p key={kind}>
            <strong>{ALARM[kind]}</strong> {message}
          </p>
        ))}
      </div>
      {/* Its key changes with the set of alarms, so that silencing one does not silence the next. */}
      {audible && <Bell key={standing.map(([kind]) => kind).join()} />}
    </div>
  );
}

function Bell() {
  const [silenced, setSilenced] = useState(false);
  const blocked = useAudioBlocked();
  const silence = () => setSilenced(true);
  useShortcuts({ a: silence });
  useEffect(() => {
    if (silenced || blocked) return;
    playAlarm();
    const timer = setInterval(playAlarm, REPEAT_MS);
    return () => clearInterval(timer);
  }, [silenced, blocked]);

  if (silenced) return null;
  return blocked ? (
    <Button icon={BellRing} onClick={unlockAudio}>
      Let alarms sound
    </Button>
  ) : (
    <Button icon={BellOff} shortcut="A" onClick={silence}>
      Silence
    </Button>
  );
}
