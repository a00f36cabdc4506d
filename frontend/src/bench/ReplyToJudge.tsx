import { type ReactNode, useState } from "react";
import type { ReplyToRate } from "../api/types.gen";
import { Notice } from "../ui";

export type Verdict = NonNullable<ReplyToRate["verdict"]>;

export function ReplyToJudge({
  reply,
  picture,
  children,
}: {
  reply: ReplyToRate;
  picture: string;
  children: ReactNode;
}) {
  const [missing, setMissing] = useState(false);
  const thing = reply.task === 5 ? "piece" : "gap";
  return (
    <div className="bench-judging">
      {missing ? (
        <Notice tone="danger">The picture could not be loaded. Reload the page, or tell the researcher.</Notice>
      ) : (
        <img
          src={picture}
          width={960}
          height={640}
          alt={`The table, with the right ${thing} outlined in green`}
          onError={() => setMissing(true)}
        />
      )}
      <div className="stack">
        <p className="muted">
          The wearer asked {reply.task === 5 ? "which piece fits the gap" : "where the piece goes"}, and heard:
        </p>
        <blockquote>{reply.text}</blockquote>
        <p>
          <b>Is that clear, unambiguous and correct?</b> It should lead to the {thing} outlined in green ({reply.truth}
          ), and to no other.
        </p>
        {children}
      </div>
    </div>
  );
}
