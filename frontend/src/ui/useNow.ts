import { useEffect, useState } from "react";

/** `performance.now()`, refreshed at the given period. */
export function useNow(periodMs: number) {
  const [now, setNow] = useState(() => performance.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(performance.now()), periodMs);
    return () => clearInterval(timer);
  }, [periodMs]);
  return now;
}
