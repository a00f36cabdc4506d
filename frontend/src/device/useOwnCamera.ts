import { useMutation, useQueryClient } from "@tanstack/react-query";
import { deviceLinkQuery } from "../api/sessions";
import { device } from "./client";

/** Makes this browser a session's device. The session is asked for only once the camera is known to work. */
export function useOwnCamera<Input = void>(
  sessionIdFor: (input: Input) => string | Promise<string>,
  onConnected?: (sessionId: string) => void,
) {
  const client = useQueryClient();
  const joining = useMutation({
    mutationFn: async ({ prepared, input }: { prepared: Promise<boolean>; input: Input }) => {
      if (!(await prepared)) return;
      const sessionId = await sessionIdFor(input);
      const { path } = await client.fetchQuery(deviceLinkQuery(sessionId));
      device.connect(new URL(path, location.origin).searchParams.get("token") ?? "");
      onConnected?.(sessionId);
    },
    onError: () => device.stop(),
  });
  return {
    /** Call it in the click itself, which is when Safari lets sound be unlocked. */
    join: (input: Input) => joining.mutate({ prepared: device.prepare(), input }),
    busy: joining.isPending,
    error: joining.error,
  };
}
