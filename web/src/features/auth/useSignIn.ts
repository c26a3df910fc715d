import { useMutation } from "@tanstack/react-query";
import { api, queryClient, unwrap } from "@/api";
import { meQuery } from "@/features/users/queries";
import { tellOtherTabs } from "./leaving";

interface Credentials {
  email: string;
  password: string;
}

export async function signIn(credentials: Credentials): Promise<void> {
  const { user } = await unwrap(api.POST("/api/v1/auth/login", { body: { ...credentials, cookies: true } }));
  queryClient.setQueryData(meQuery.queryKey, user);
  tellOtherTabs(user.id);
}

export const useSignIn = () => useMutation({ mutationFn: signIn, gcTime: 0 });
