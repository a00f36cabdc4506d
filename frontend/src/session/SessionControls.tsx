import { Pause, Play, Square, Undo2 } from "lucide-react";
import { useState } from "react";
import type { SessionRecord } from "../api/types.gen";
import { Button, Confirm, Dialog, ErrorNotice, useShortcuts } from "../ui";
import { useControl } from "./useLiveSession";

/** Start, pause and stop; after the end, the undo. */
export function SessionControls({ session }: { session: SessionRecord }) {
  const { mutate, isPending, error, reset } = useControl(session.id);
  const [stopping, setStopping] = useState(false);
  const ended = session.status === "ended";
  const running = session.status === "running";
  const thanked = !running && session.end_reason === "thank_you";
  const canReopen = (ended || thanked) && session.kind === "live";
  const toggle = () => mutate({ action: running ? "pause" : "start" });
  const reopen = () => mutate({ action: "reopen" });
  const askToStop = () => setStopping(true);
  function stop() {
    setStopping(false);
    mutate({ action: "stop" });
  }
  useShortcuts({ p: !ended && toggle, s: !ended && askToStop, u: canReopen && !isPending && reopen });

  return (
    <>
      {canReopen && (
        <Button icon={Undo2} shortcut="U" busy={isPending} onClick={reopen}>
          {thanked ? "Undo “thank you”" : "Reopen"}
        </Button>
      )}
      {!ended && (
        <>
          <Button variant={running ? undefined : "primary"} icon={running ? Pause : Play} shortcut="P" onClick={toggle}>
            {running ? "Pause" : session.status === "paused" ? "Resume" : "Start"}
          </Button>
          <Button variant="danger" icon={Square} shortcut="S" onClick={askToStop}>
            Stop
          </Button>
        </>
      )}
      {stopping && !ended && (
        <Confirm title="Stop this session?" verb="Stop the session" onConfirm={stop} onClose={() => setStopping(false)}>
          Capture ends, and any answer under way is cut off. Everything so far stays in the log.
        </Confirm>
      )}
      {error && (
        <Dialog title="The session did not change" onClose={reset}>
          <ErrorNotice error={error} />
        </Dialog>
      )}
    </>
  );
}
