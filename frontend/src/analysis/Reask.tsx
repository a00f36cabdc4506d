import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api } from "../api/client";
import { useServer } from "../api/server";
import type { Reask, Turn } from "../api/types.gen";
import { LabelBadge } from "../session/Badges";
import { TURN_STATUS } from "../session/labels";
import { useChange } from "../study/api";
import { Button, Dialog, ErrorNotice, Field, formatDuration, plural } from "../ui";

export function ReaskDialog({ turns, onClose }: { turns: Turn[]; onClose: () => void }) {
  const server = useServer();
  const prompts = useQuery({ queryKey: ["prompts"], queryFn: () => api.get<string[]>("/prompts") }).data ?? [];
  const [assistant, setAssistant] = useState("local");
  const [done, setDone] = useState(0);
  const open = useRef(true);
  useEffect(() => {
    open.current = true;
    return () => void (open.current = false);
  }, []);
  const ask = useChange(async (form: FormData) => {
    for (const [index, turn] of turns.entries()) {
      if (!open.current) return;
      setDone(index);
      await api.post(`/turns/${turn.id}/reasks`, Object.fromEntries(form));
    }
    onClose();
  });
  return (
    <Dialog title={`Ask ${plural(turns.length, "turn")} again`} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          ask.mutate(new FormData(event.currentTarget));
        }}
      >
        <p className="muted">
          With the same frames and any corrected transcript. Without cloud consent, nothing is sent to a provider.
        </p>
        <Field label="Assistant">
          <select name="assistant" value={assistant} onChange={(event) => setAssistant(event.target.value)}>
            {["local", "mllm", "grounded"].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
        {assistant !== "local" && (
          <>
            <Field label="Model" hint="openai/ID, gemini/ID, anthropic/ID or compatible/ID">
              <input name="model" required defaultValue={server.model ?? server.known_models[0]} />
            </Field>
            <Field label="Prompt">
              <select name="prompt">
                <option value="">The assistant's own</option>
                {prompts.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            </Field>
          </>
        )}
        <Field label="Token limit" hint="0 lifts it">
          <input name="max_tokens" type="number" required min={0} defaultValue={35} />
        </Field>
        <ErrorNotice error={ask.error} />
        <Button type="submit" variant="primary" busy={ask.isPending}>
          {ask.isPending ? `Asking ${done + 1} of ${turns.length}` : "Ask"}
        </Button>
      </form>
    </Dialog>
  );
}

export function Reasks({ reasks }: { reasks: Reask[] }) {
  return reasks.map((again) => (
    <article key={again.id} className="reask stack tight" aria-label="Asked again">
      <header className="row spread small muted">
        {[
          again.assistant,
          again.model,
          again.prompt_version,
          again.max_tokens ? `${again.max_tokens} tokens` : "no limit",
          formatDuration(again.answer_ms / 1000),
        ]
          .filter(Boolean)
          .join(" · ")}
        <LabelBadge label={TURN_STATUS[again.status]} />
      </header>
      <p>{again.answer}</p>
      {again.error && <p className="small muted">{again.error}</p>}
    </article>
  ));
}
