import { useQuery } from "@tanstack/react-query";
import { Redirect, useSearchParams } from "wouter";
import { modelsQuery } from "@/features/models/queries";
import { useMe } from "@/features/users/useMe";
import { FailedPage } from "@/shell";
import { ConnectModel } from "./ConnectModel";
import { FirstReply } from "./FirstReply";

/** The steps after the admin's account, which `SignInGate` asks for. What is stored says which one is due. */
export default function SetupPage() {
  const [search, setSearch] = useSearchParams();
  const { data: models, error, refetch } = useQuery(modelsQuery);
  if (useMe().role !== "admin") return <Redirect to="/" replace />;
  if (search.has("token")) return <Redirect to="/setup" replace />;
  if (!models) return error && <FailedPage error={error} onRetry={refetch} />;

  const model = models.find(({ is_default }) => is_default);
  if (!model || search.get("step") === "model") {
    return <ConnectModel onConnected={() => setSearch({}, { replace: true })} />;
  }
  return <FirstReply modelName={model.name} onChangeModel={() => setSearch({ step: "model" })} />;
}
