import { useQuery } from "@tanstack/react-query";
import { usersQuery } from "@/features/users/queries";
import { useMe } from "@/features/users/useMe";

/** Who made a change, to follow "by". */
export function Author({ of }: { of: { author_id?: string | null; by_agent: boolean } }) {
  const me = useMe();
  const isMine = of.author_id === me.id;
  const users = useQuery({ ...usersQuery, enabled: !isMine }).data;
  const name = isMine ? "you" : (users?.find(({ id }) => id === of.author_id)?.name ?? "a teammate");
  if (!of.by_agent) return <bdi>{name}</bdi>;
  return isMine ? (
    "the agent"
  ) : (
    <>
      the agent for <bdi>{name}</bdi>
    </>
  );
}
