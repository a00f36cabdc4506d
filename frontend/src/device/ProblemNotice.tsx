import { Notice } from "../ui";
import type { DeviceProblem } from "./problems";

export function ProblemNotice({ problem }: { problem: DeviceProblem | null }) {
  if (!problem) return null;
  return (
    <Notice tone="danger" title={problem.title}>
      {problem.remedy}
    </Notice>
  );
}
