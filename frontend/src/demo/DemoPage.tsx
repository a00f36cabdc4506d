import { useMutation, useQueryClient } from "@tanstack/react-query";
import { RotateCcw, Video } from "lucide-react";
import { useEffect, useRef } from "react";
import { serverQuery, useCanControl, useServer } from "../api/server";
import { startDemo } from "../api/sessions";
import { unlockAudio } from "../audio/output";
import { LivePanel } from "../session/LivePanel";
import { type LiveSession, useLiveSession } from "../session/useLiveSession";
import { Badge, Button, Empty, ErrorNotice, Failed, Loaded, Loading, Notice, Page } from "../ui";
import { useSwitchToOwnCamera } from "./useSwitchToOwnCamera";

const HEADER = {
  title: "Watch it solve a puzzle",
  badges: <Badge tone="warn">Simulated</Badge>,
  lead: "The table, the wearer and their voice are synthetic. The listening, seeing and answering are the real thing.",
};

type Run = ReturnType<typeof useRun>;

function useRun() {
  const client = useQueryClient();
  return useMutation({ mutationFn: startDemo, onSuccess: () => client.invalidateQueries(serverQuery) });
}

export function DemoPage() {
  const { demo_session_id: id } = useServer();
  const run = useRun();
  return id ? <Demo key={id} id={id} run={run} /> : <FirstRun run={run} />;
}

function FirstRun({ run: { mutate, error } }: { run: Run }) {
  const canControl = useCanControl();
  const asked = useRef(false);
  useEffect(() => {
    if (canControl && !asked.current) mutate();
    asked.current = true;
  }, [canControl, mutate]);
  return (
    <Page {...HEADER}>
      {!canControl && <Empty title="No demo has run yet">Your link is read-only, so it cannot start one.</Empty>}
      {canControl &&
        (error ? <Failed error={error} onRetry={() => mutate()} /> : <Loading label="Setting the table" />)}
    </Page>
  );
}

function Demo({ id, run }: { id: string; run: Run }) {
  const query = useLiveSession(id);
  return <Loaded query={query}>{(live) => <Watching run={run} live={live} />}</Loaded>;
}

function Watching({ run, live }: { run: Run; live: LiveSession }) {
  const { session } = live;
  const camera = useSwitchToOwnCamera(session, "?from=demo");
  function runAgain() {
    unlockAudio();
    run.mutate();
  }
  const actions = useCanControl() && (
    <>
      <Button icon={RotateCcw} busy={run.isPending} onClick={runAgain}>
        Run again
      </Button>
      <Button variant="primary" icon={Video} busy={camera.busy} onClick={() => camera.join(session.puzzle_id)}>
        Try it with my camera
      </Button>
    </>
  );
  return (
    <Page {...HEADER} actions={actions}>
      <ErrorNotice error={run.error ?? camera.error} />
      {session.status === "ended" && !camera.busy && (
        <Notice title="This run is over">Its turns are below. Run it again to watch another from the start.</Notice>
      )}
      <LivePanel live={live} />
    </Page>
  );
}
