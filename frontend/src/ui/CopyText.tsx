import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { Button } from "./Button";

export function CopyText({ text, label }: { text: string; label: string }) {
  const shown = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState<string>();

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      // Plain HTTP has no clipboard. Selected, the text is one keystroke from being copied.
      if (shown.current) getSelection()?.selectAllChildren(shown.current);
    }
  }

  const done = copied === text;
  return (
    <div className="copy">
      <pre ref={shown}>{text}</pre>
      <Button
        variant="quiet"
        icon={done ? Check : Copy}
        aria-label={done ? "Copied" : `Copy ${label}`}
        onClick={() => void copy()}
        onBlur={() => setCopied(undefined)}
      />
    </div>
  );
}
