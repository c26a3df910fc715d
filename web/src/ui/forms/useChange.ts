import { useMutation } from "@tanstack/react-query";
import { queryClient } from "@/api";

const MAX_WAIT_MS = 1000;

/**
 * A request that changes something, after which the named subjects are fetched again. The event stream
 * would say so too, but it may be down, and a dialog should close onto a page that is up to date.
 */
export function useChange<Result, Input = void>(
  subjects: readonly string[],
  send: (input: Input) => Promise<Result>,
  onDone?: (result: Result, input: Input) => void,
) {
  return useMutation({
    async mutationFn(input: Input) {
      try {
        return await send(input);
      } finally {
        const fetched = subjects.map((subject) => queryClient.invalidateQueries({ queryKey: [subject] }));
        // Without a server the fetches retry for seconds, and the error should not wait for them.
        await Promise.race([Promise.all(fetched), new Promise((go) => setTimeout(go, MAX_WAIT_MS))]);
      }
    },
    onSuccess: onDone,
  });
}
