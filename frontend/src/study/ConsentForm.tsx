import { useState } from "react";
import type { ConsentForm as Form, GivenConsent } from "../api/types.gen";
import { Badge, Button, ErrorNotice, humanize } from "../ui";
import { useChange } from "./api";

type Choice = keyof GivenConsent;

const CHOICES: Choice[] = ["audio", "images", "cloud", "publication", "full_audio", "full_video"];
const NEEDS: Partial<Record<Choice, Choice>> = { full_audio: "audio", full_video: "images" };

interface ConsentProps {
  form: Form;
  present?: GivenConsent | null;
  verb: string;
  onSend: (choices: Partial<GivenConsent>) => Promise<unknown>;
}

/** Nothing is ticked beforehand: each choice needs a yes or a no. */
export function ConsentForm({ form, present, verb, onSend }: ConsentProps) {
  const [chosen, setChosen] = useState<Partial<GivenConsent>>(present ?? {});
  const send = useChange(onSend);
  const offered = CHOICES.filter((choice) => choice in form.choices);
  const ruledOut = (choice: Choice) => NEEDS[choice] !== undefined && chosen[NEEDS[choice]] === false;
  const valueOf = (choice: Choice) => !ruledOut(choice) && chosen[choice];
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate(Object.fromEntries(offered.map((choice) => [choice, valueOf(choice)])));
      }}
    >
      <p className="consent-text">{form.text}</p>
      {offered.map((choice) => (
        <div key={choice} className="consent-choice" role="radiogroup" aria-label={form.choices[choice]}>
          <span className={ruledOut(choice) ? "muted" : undefined}>{form.choices[choice]}</span>
          {[true, false].map((value) => (
            <label key={String(value)} className="option">
              <input
                type="radio"
                name={choice}
                required
                disabled={ruledOut(choice)}
                checked={valueOf(choice) === value}
                onChange={() => setChosen({ ...chosen, [choice]: value })}
              />
              {value ? "Yes" : "No"}
            </label>
          ))}
        </div>
      ))}
      <ErrorNotice error={send.error} />
      <div className="row spread">
        <span className="small muted">Version {form.version}</span>
        <Button type="submit" variant="primary" large busy={send.isPending}>
          {verb}
        </Button>
      </div>
    </form>
  );
}

export function ConsentBadges({ consent }: { consent: GivenConsent | null }) {
  if (!consent) return <span className="small muted">Not asked yet</span>;
  return (
    <span className="row">
      {CHOICES.filter((choice) => consent[choice] || !NEEDS[choice]).map((choice) => (
        <Badge key={choice} tone={consent[choice] ? "good" : "danger"}>
          {consent[choice] ? humanize(choice) : `No ${choice}`}
        </Badge>
      ))}
    </span>
  );
}
