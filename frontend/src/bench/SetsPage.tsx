import { Plus } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { Link, useSearchParams } from "react-router";
import { api } from "../api/client";
import { useCanControl } from "../api/server";
import type { BenchSet } from "../api/types.gen";
import { Badge, Button, Card, Empty, ErrorNotice, Field } from "../ui";
import { useBenchChange } from "./api";
import { BenchPage } from "./BenchPage";

export function SetsPage() {
  const canControl = useCanControl();
  return (
    <BenchPage title="Sets" lead="Items for the seven tasks, rendered or captured from real photos.">
      {({ sets }) => (
        <>
          {!sets.length && (
            <Empty title="No sets yet">
              Render one with <code>puzzlemate bench make DIR</code>, or name one below and capture its items.
            </Empty>
          )}
          <div className="tiles">
            {sets.map((set) => (
              <Card key={set.id}>
                <h2>
                  <Link to={`/bench/sets/${set.id}`}>{set.name}</Link>
                </h2>
                <SetBadges set={set} />
              </Card>
            ))}
          </div>
          {canControl && <NewSet />}
        </>
      )}
    </BenchPage>
  );
}

export function SetBadges({ set }: { set: BenchSet }) {
  return (
    <div className="row">
      {set.frozen ? <Badge tone="good">Frozen, version {set.version}</Badge> : <Badge tone="warn">Draft</Badge>}
      {set.rendered && <Badge>Rendered</Badge>}
    </div>
  );
}

export function NewSet() {
  const [name, setName] = useState("");
  const [parameters, setParameters] = useSearchParams();
  const create = useBenchChange(() => api.post<BenchSet>("/bench/sets", { name }));
  function submit(event: SubmitEvent) {
    event.preventDefault();
    create.mutate(undefined, {
      onSuccess({ id }) {
        setName("");
        setParameters({ ...Object.fromEntries(parameters), set: id }, { replace: true });
      },
    });
  }
  return (
    <Card title="A new set for real photos">
      <form className="bench-form" onSubmit={submit}>
        <Field label="Name">
          <input value={name} required maxLength={120} onChange={(event) => setName(event.target.value)} />
        </Field>
        <Button type="submit" icon={Plus} busy={create.isPending}>
          Create
        </Button>
      </form>
      <ErrorNotice error={create.error} />
    </Card>
  );
}
