import { useSuspenseQuery } from "@tanstack/react-query";
import { meQuery } from "./queries";

/** The person who is signed in. `SignInGate` has fetched them before any screen is shown. */
export const useMe = () => useSuspenseQuery(meQuery).data;
