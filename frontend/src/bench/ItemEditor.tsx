import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useRef, useState } from "react";
import type { ItemProposal } from "../api/types.gen";
import { Button, Card, Checkbox, ErrorNotice, Field, Notice, usePreference } from "../ui";
import { AnswerFields } from "./AnswerFields";
import { addItem, itemUrl, setQuery, useBenchChange } from "./api";
import { BoxEditor } from "./BoxEditor";
import { type Answer, boardBox, type Box, isComplete, type Mark, nearestSlot, numbered, problemWith } from "./draft";
import { proposedAnswer, proposedMarks, TASKS, tidyBox } from "./draft";
import { MarkList } from "./MarkList";

interface ItemEditorProps {
  setId: string;
  proposal: ItemProposal;
  onClose: (added: boolean) => void;
}

export function ItemEditor({ setId, proposal, onClose }: ItemEditorProps) {
  const [taskNumber, setTaskNumber] = usePreference("bench.task", 1);
  const [camera, setCamera] = usePreference("bench.camera", "aria");
  const [inWordsToo, setInWordsToo] = usePreference("bench.inWordsToo", true);
  const [cloudAllowed, setCloudAllowed] = useState(proposal.cloud_allowed);
  const [marks, setMarks] = useState(() => proposedMarks(proposal));
  const [drawing, setDrawing] = useState<Mark["kind"]>("piece");
  const [chosen, setChosen] = useState<{ about: string; answer: Answer | null }>();
  const [wantedPartner, setWantedPartner] = useState("");
  const nextId = useRef(marks.length);

  const task = TASKS[taskNumber - 1] ?? TASKS[0];
  const { pieces, gaps } = numbered(marks);
  const problem = problemWith(task, marks);
  // A corrected truth is given by numbers, so it holds only while each box keeps its number.
  const about = [task.task, ...pieces.map(({ id }) => id), ...gaps.map(({ id }) => id)].join();
  const answer = chosen?.about === about ? chosen.answer : proposedAnswer(task, marks);
  const items = useQuery(setQuery(setId)).data?.items ?? [];
  const partners = items.filter((item) => item.task === task.task && item.camera !== camera && !item.paired).reverse();
  const partner = partners.find(({ id }) => id === wantedPartner);

  const add = useBenchChange((truth: Answer) =>
    addItem(setId, proposal, {
      task: task.task,
      in_words_too: inWordsToo && Boolean(task.inWords),
      camera,
      puzzle_id: proposal.puzzle_id,
      pieces: pieces.map(({ box }) => box),
      gaps: gaps.flatMap(({ box, slot }) => (slot ? [{ box, slot }] : [])),
      answer: truth,
      board: boardBox(proposal.cells),
      pair_with: partner?.id ?? null,
      session_id: proposal.session_id,
      cloud_allowed: cloudAllowed,
    }),
  );

  const change = (mark: Mark, changes: Partial<Mark>) =>
    setMarks(marks.map((other) => (other.id === mark.id ? { ...other, ...changes } : other)));
  const remove = (mark: Mark) => setMarks(marks.filter(({ id }) => id !== mark.id));
  const slotUnder = (kind: Mark["kind"], box: Box) => (kind === "gap" ? nearestSlot(box, proposal.cells) : null);
  const draw = (box: Box) =>
    setMarks([...marks, { id: nextId.current++, kind: drawing, box, slot: slotUnder(drawing, box) }]);
  function addInMiddle() {
    const [x, y, half] = [proposal.size[0] / 2, proposal.size[1] / 2, proposal.size[0] / 30];
    draw(tidyBox([x - half, y - half, x + half, y + half], proposal.size));
  }

  return (
    <div className="bench-editor">
      <div className="stack tight">
        <div className="row">
          Drag on the photo to box a
          {(["piece", "gap"] as const).map((kind) => (
            <Button key={kind} aria-pressed={drawing === kind} onClick={() => setDrawing(kind)}>
              {kind}
            </Button>
          ))}
          <Button variant="quiet" icon={Plus} onClick={addInMiddle}>
            Add one in the middle
          </Button>
        </div>
        <BoxEditor
          {...{ proposal, marks }}
          onDraw={draw}
          onMove={(mark, box) => change(mark, { box, slot: slotUnder(mark.kind, box) ?? mark.slot })}
          onRemove={remove}
        />
        <p className="small muted">
          Drag a box or its corner. With keys: arrows move it, Shift and arrows resize it, Delete removes it.
        </p>
      </div>
      <Card>
        {!proposal.cells.length && (
          <Notice tone="warn">The engine did not find the puzzle. Is it the right one?</Notice>
        )}
        <Field label="Task">
          <select value={task.task} onChange={({ target }) => setTaskNumber(+target.value)}>
            {TASKS.map(({ task, title }) => (
              <option key={task} value={task}>
                {task}. {title}
              </option>
            ))}
          </select>
        </Field>
        {task.inWords && (
          <Checkbox label={`Also add it as task ${task.inWords}`} checked={inWordsToo} onChange={setInWordsToo} />
        )}
        <MarkList marks={marks} onSlot={(mark, slot) => change(mark, { slot })} onRemove={remove} />
        {problem ? (
          <Notice tone="warn">{problem}</Notice>
        ) : (
          <AnswerFields
            {...{ task, answer }}
            choices={Math.max(pieces.length, gaps.length)}
            onChange={(corrected) => setChosen({ about, answer: corrected })}
          />
        )}
        <Field label="Camera">
          <select value={camera} onChange={({ target }) => setCamera(target.value)}>
            <option value="aria">Aria</option>
            <option value="gopro">GoPro</option>
            <option value="other">Other</option>
          </select>
        </Field>
        {partners.length > 0 && (
          <Field label="Same table as">
            <select value={partner?.id ?? ""} onChange={({ target }) => setWantedPartner(target.value)}>
              <option value="">No other item</option>
              {partners.map(({ id, camera, puzzle, truth }, index) => (
                <option key={id} value={id}>
                  {camera}, {puzzle}: {truth} {index === 0 && "(newest)"}
                </option>
              ))}
            </select>
          </Field>
        )}
        {partner && <img src={itemUrl(setId, partner.id, 640)} alt="The item to pair with" />}
        {proposal.cloud_allowed ? (
          <Checkbox label="May be sent to cloud models" checked={cloudAllowed} onChange={setCloudAllowed} />
        ) : (
          <Notice>This session has no consent to cloud processing, so no run will send the item there.</Notice>
        )}
        <ErrorNotice error={add.error} />
        <div className="row end">
          <Button onClick={() => onClose(false)}>Discard</Button>
          <Button
            variant="primary"
            busy={add.isPending}
            disabled={Boolean(problem) || !isComplete(answer)}
            onClick={() => isComplete(answer) && add.mutate(answer, { onSuccess: () => onClose(true) })}
          >
            Add the item
          </Button>
        </div>
      </Card>
    </div>
  );
}
