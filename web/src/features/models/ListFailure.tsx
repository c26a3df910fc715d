import { messageOf } from "@/api";
import { Banner } from "@/ui";

interface ListFailureProps {
  error: unknown;
  /** Where another key can be entered. */
  keyAdvice: string;
}

/** Why a provider did not list its models. Its own words are folded away. */
export function ListFailure({ error, keyAdvice }: ListFailureProps) {
  const details = messageOf(error);
  return (
    <Banner tone="warn" title="The provider did not list its models" details={details}>
      {/HTTP 40[13]\b/.test(details) ? `It refused the API key. ${keyAdvice}` : "Check its address."} You can
      also type a model’s name below.
    </Banner>
  );
}
