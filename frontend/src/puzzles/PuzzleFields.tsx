import { Field } from "../ui";
import { type GridText, readGrid } from "./grid";

export function NameField({ name, onChange }: { name: string; onChange: (name: string) => void }) {
  return (
    <Field label="Name">
      <input required data-autofocus maxLength={120} value={name} onChange={(event) => onChange(event.target.value)} />
    </Field>
  );
}

export function GridFields({
  text,
  hint,
  onChange,
}: {
  text: GridText;
  hint?: string;
  onChange: (text: GridText) => void;
}) {
  const { problem } = readGrid(text);
  const field = (label: string, side: keyof GridText) => (
    <Field label={label}>
      <input
        inputMode="numeric"
        value={text[side]}
        onChange={(event) => onChange({ ...text, [side]: event.target.value })}
      />
    </Field>
  );
  return (
    <div className="field">
      <div className="side-by-side">
        {field("Rows", "rows")}
        {field("Columns", "cols")}
      </div>
      <p className={problem ? "small problem" : "small muted"} aria-live="polite">
        {problem ?? hint ?? "Count the pieces down one side and along the top. Leave both empty if you cannot."}
      </p>
    </div>
  );
}
