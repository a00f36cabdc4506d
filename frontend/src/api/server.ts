import { queryOptions, useQuery } from "@tanstack/react-query";
import { api } from "./client";
import type { ServerInfo } from "./types.gen";

/** Also the heartbeat by which every page learns that the server has gone, or come back. */
export const serverQuery = queryOptions({
  queryKey: ["server"],
  queryFn: () => api.get<ServerInfo>("/server"),
  retry: false,
  staleTime: 10_000,
  refetchInterval: (query) => (query.state.error ? 2_000 : 10_000),
});

/** For pages inside the shell, which shows none until this is known. */
export function useServer(): ServerInfo {
  const { data } = useQuery({ ...serverQuery, refetchInterval: false, refetchOnMount: false });
  if (!data) throw new Error("useServer needs the shell around it.");
  return data;
}

export function useCanControl() {
  return useServer().role === "researcher";
}
