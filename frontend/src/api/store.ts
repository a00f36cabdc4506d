import { useSyncExternalStore } from "react";

/** State that changes many times a second, outside React, so that only the components that show it redraw. */
export class Store<State extends object> {
  private readonly listeners = new Set<() => void>();

  constructor(public state: State) {}

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  protected update(change: Partial<State>) {
    this.state = { ...this.state, ...change };
    this.listeners.forEach((listener) => listener());
  }
}

export function useStore<State extends object, Key extends keyof State>(store: Store<State>, key: Key) {
  return useSyncExternalStore(store.subscribe, () => store.state[key]);
}
