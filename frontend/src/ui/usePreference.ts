import { useState } from "react";

export function readPreference<T>(name: string, fallback: T): T {
  try {
    return (JSON.parse(localStorage.getItem(`puzzlemate.${name}`) ?? "null") as T | null) ?? fallback;
  } catch {
    return fallback;
  }
}

/** State that this browser remembers, where it allows storage. */
export function usePreference<T>(name: string, fallback: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => readPreference(name, fallback));
  function remember(next: T) {
    setValue(next);
    try {
      localStorage.setItem(`puzzlemate.${name}`, JSON.stringify(next));
    } catch {
      // The choice then lasts as long as the page.
    }
  }
  return [value, remember];
}
