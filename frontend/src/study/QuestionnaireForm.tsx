import { useState } from "react";
import type { FormItem, Questionnaire } from "../api/types.gen";
import { Button, ErrorNotice } from "../ui";
import { useChange } from "./api";

type Answer = number | string;
type Answers = Record<string, Answer>;

const MOST_NUMBERED_POINTS = 11;

export function QuestionnaireForm({
  form,
  onSend,
}: {
  form: Questionnaire;
  onSend: (all: Answers) => Promise<unknown>;
}) {
  const [answers, setAnswers] = useState<Answers>({});
  const send = useChange(onSend);
  return (
    <form
      className="stack questionnaire"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate(answers);
      }}
    >
      {form.intro && <p className="muted">{form.intro}</p>}
      {form.items.map((item) => (
        <fieldset key={item.name}>
          <legend>
            {item.heading && <span className="muted">{item.heading}: </span>}
            {item.question}
          </legend>
          <Input
            item={item}
            value={answers[item.name]}
            onChange={(to) => setAnswers({ ...answers, [item.name]: to })}
          />
        </fieldset>
      ))}
      <ErrorNotice error={send.error} />
      <div className="row spread">
        <span className="small muted">{form.credit}</span>
        <Button type="submit" variant="primary" large busy={send.isPending}>
          Send
        </Button>
      </div>
    </form>
  );
}

function Input({ item, value, onChange }: { item: FormItem; value?: Answer; onChange: (value: Answer) => void }) {
  const common = { name: item.name, required: !item.optional };
  if (item.kind === "text") {
    return (
      <textarea
        {...common}
        aria-label={item.question}
        rows={3}
        value={value ?? ""}
        onChange={(event) => onChange(event.target.value)}
      />
    );
  }
  const count = Math.floor((item.high - item.low) / item.step) + 1;
  const scale = item.kind === "scale";
  const options: Answer[] = scale ? Array.from({ length: count }, (_, at) => item.low + at * item.step) : item.options;
  return (
    <>
      <div className={scale ? "scale" : "row"}>
        {options.map((option) => (
          <label key={option} className="option">
            <input
              type="radio"
              {...common}
              aria-label={String(option)}
              checked={value === option}
              onChange={() => onChange(option)}
              onClick={() => item.optional && value === option && onChange("")}
            />
            {(!scale || count <= MOST_NUMBERED_POINTS) && option}
          </label>
        ))}
      </div>
      {scale && (
        <div className="row spread small muted">
          <span>{item.low_label}</span>
          <span>{item.high_label}</span>
        </div>
      )}
    </>
  );
}
