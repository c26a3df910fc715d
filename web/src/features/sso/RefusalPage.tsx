import { useMe } from "@/features/users/useMe";
import { BarePage } from "@/shell";
import { Banner, ButtonLink } from "@/ui";
import { ssoRefusal, wantedPage } from "./attempt";

/** For someone who was signed in already, such as an admin who is trying the settings. */
export default function RefusalPage() {
  return (
    <BarePage title="Single sign-on failed" description={`You are still signed in as ${useMe().email}.`}>
      <Banner tone="danger">{ssoRefusal()}</Banner>
      <ButtonLink href={wantedPage()}>Go back</ButtonLink>
    </BarePage>
  );
}
