import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, apiUrl } from "../api/client";
import type { BenchReplies, BenchReply, CellKey } from "../api/types.gen";
import { Badge, Button, Checkbox, Dialog, Facts, humanize, Loaded, plural, type Tone } from "../ui";

const TONES: Record<BenchReply["outcome"], Tone> = {
  right: "good",
  wrong: "danger",
  unparsed: "warn",
  cut: "warn",
  error: "warn",
  unrated: "neutral",
};

interface RepliesDialogProps {
  runs: string;
  cell: CellKey;
  title: string;
  onClose: () => void;
}

export function RepliesDialog({ runs, cell, title, onClose }: RepliesDialogProps) {
  const [misses, setMisses] = useState(false);
  const query = useInfiniteQuery({
    queryKey: ["bench", "replies", runs, cell, misses],
    queryFn: ({ pageParam }) => api.get<BenchReplies>("/bench/replies", { runs, ...cell, misses, offset: pageParam }),
    initialPageParam: 0,
    getNextPageParam: ({ replies, total }, _pages, offset) =>
      replies.length && offset + replies.length < total ? offset + replies.length : null,
  });
  const total = query.data?.pages[0]?.total;
  return (
    <Dialog wide title={title} onClose={onClose}>
      <div className="row spread">
        <Checkbox label="Only misses and failures" checked={misses} onChange={setMisses} />
        {total !== undefined && <span className="muted">{plural(total, "item")}</span>}
      </div>
      <Loaded query={query}>
        {({ pages }) =>
          pages
            .flatMap((page) => page.replies)
            .map((reply) => <Reply key={`${reply.run} ${reply.question} ${reply.task}`} reply={reply} cell={cell} />)
        }
      </Loaded>
      {query.hasNextPage && (
        <Button busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
          Show more
        </Button>
      )}
    </Dialog>
  );
}

function Reply({ reply, cell }: { reply: BenchReply; cell: CellKey }) {
  const metric = cell.metric.replace(/_difference.*/, "");
  const media = reply.media.map((kind, index) => <Media key={index} reply={reply} kind={kind} index={index} />);
  return (
    <article className="bench-reply" aria-label={reply.question}>
      {media[0] ?? <span />}
      <div className="stack tight">
        <div className="row">
          <Badge tone={TONES[reply.outcome]}>{humanize(reply.outcome)}</Badge>
          {reply.camera && <Badge>{reply.camera}</Badge>}
          {reply.condition && <Badge>{reply.condition}</Badge>}
          <code>{reply.question}</code>
        </div>
        <pre>{reply.text || reply.error || "(no text)"}</pre>
        <Facts
          rows={{
            Task: cell.task !== reply.task && reply.task,
            "Taken as": reply.answer,
            Truth: reply.truth,
            [humanize(metric)]: metric !== "accuracy" && reply.value?.toLocaleString(),
          }}
        />
        <details>
          <summary className="small">Prompt{reply.raw_text && " and raw reply"}</summary>
          <pre>{reply.prompt || "No prompt was sent."}</pre>
          {reply.raw_text && <pre>{reply.raw_text}</pre>}
        </details>
        <div className="bench-thumbnails">{media.slice(1)}</div>
      </div>
    </article>
  );
}

function Media({ reply, kind, index }: { reply: BenchReply; kind: string; index: number }) {
  const [missing, setMissing] = useState(false);
  const url = (size?: number) => apiUrl(`/bench/runs/${reply.run}/media`, { question: reply.question, index, size });
  if (missing) {
    return (
      <p className="small muted">
        This file is missing. If the data has moved, run <code>puzzlemate bench add RUN --data DATA</code>.
      </p>
    );
  }
  if (kind === "video") return <video src={url()} controls muted preload="metadata" />;
  return (
    <a href={url()} target="_blank" rel="noreferrer">
      <img
        src={url(index ? 320 : 1000)}
        alt={`Picture ${index + 1} of the item`}
        loading="lazy"
        onError={() => setMissing(true)}
      />
    </a>
  );
}
