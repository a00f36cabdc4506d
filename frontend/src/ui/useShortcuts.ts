import { useEffect, useEffectEvent } from "react";

/** Lower-case `KeyboardEvent.key` to its action. A key whose action is false or missing is left to the browser. */
export type Shortcuts = Record<string, (() => void) | false | undefined>;

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio]), [contenteditable]";

/** Single keys for the whole page, except while someone types or a dialog is open. */
export function useShortcuts(shortcuts: Shortcuts) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const action = shortcuts[event.key.toLowerCase()];
    if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest(TYPING)) return;
    if (document.querySelector("dialog[open]")) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}
