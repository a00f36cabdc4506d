import { useStore } from "../api/store";
import { Button, Notice } from "../ui";
import { device } from "./client";
import type { DeviceProblem } from "./problems";

export function ProblemNotice({ problem, onDismiss }: { problem: DeviceProblem | null; onDismiss?: () => void }) {
  if (!problem) return null;
  return (
    <Notice tone="danger" title={problem.title} actions={onDismiss && <Button onClick={onDismiss}>Dismiss</Button>}>
      {problem.remedy}
    </Notice>
  );
}

/** For monitor pages. A device that is still trying to mend its problem cannot have it dismissed. */
export function OwnCameraProblem() {
  const problem = useStore(device, "problem");
  const gaveUp = useStore(device, "phase") === "off";
  return <ProblemNotice problem={problem} onDismiss={gaveUp ? () => device.stop() : undefined} />;
}
