import { useQuery } from "@tanstack/react-query";
import { isActive, usersQuery } from "./queries";

/** Everyone who has ever been in the team, for filtering what is past. */
export function usePersonChoices(): { id: string; name: string }[] {
  const users = useQuery(usersQuery).data ?? [];
  const choices = users.map((user) => {
    const hasNamesake = users.some((other) => other !== user && other.name === user.name);
    const detail = isActive(user) ? hasNamesake && user.email : user.status;
    return { id: user.id, name: detail ? `${user.name} (${detail})` : user.name };
  });
  return choices.sort((a, b) => a.name.localeCompare(b.name));
}
