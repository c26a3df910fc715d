import { useQuery } from "@tanstack/react-query";
import { File } from "lucide-react";
import { useSearchParams } from "wouter";
import { CodeBlock } from "@/code/CodeBlock";
import { extensionOf } from "@/code/languages";
import { printable } from "@/features/files/paths";
import { formatBytes, formatCount } from "@/lib/format";
import { Card, EmptyState, Select, Stack } from "@/ui";
import { Loaded } from "@/ui/forms";
import { type Listing, listingQuery } from "./queries";
import styles from "./registry.module.css";

interface ListedProps {
  address: string;
  listing: Listing;
}

/** Always as source: a rendering would hide some of what the agent reads. */
export function ListedFiles({ address, listing }: ListedProps) {
  const [params, setParams] = useSearchParams();
  const { files, content } = listing;
  const main = files.find(({ path }) => /^skills?\.md$/i.test(path));
  const shown = files.find(({ path }) => path === params.get("file")) ?? main ?? files[0];
  if (!shown) return <EmptyState icon={File} title="The registry lists no files for it" />;
  return (
    <Stack gap={8}>
      <Select
        label={formatCount(files.length, "file")}
        value={shown.path}
        onChange={({ target }) =>
          setParams({ ...Object.fromEntries(params), file: target.value }, { replace: true })
        }
      >
        {files.map(({ path, bytes = 0 }) => (
          <option key={path} value={path}>
            {printable(path)} · {formatBytes(bytes)}
          </option>
        ))}
      </Select>
      {shown === main ? (
        <Source path={shown.path} text={content} />
      ) : (
        <Fetched address={address} listing={listing} path={shown.path} />
      )}
    </Stack>
  );
}

function Fetched({ address, listing: { slug, owner, version }, path }: ListedProps & { path: string }) {
  return (
    <Loaded query={useQuery(listingQuery(address, slug, { owner, version, path }))}>
      {({ content }) => <Source path={path} text={content} />}
    </Loaded>
  );
}

function Source({ path, text }: { path: string; text?: string | null }) {
  if (typeof text !== "string") {
    return (
      <Card>
        <EmptyState icon={File} title="This file cannot be shown">
          It is not text, or the registry keeps it back.
        </EmptyState>
      </Card>
    );
  }
  return (
    <div className={styles.source}>
      <CodeBlock title={printable(path)} source={text} language={extensionOf(path)} />
    </div>
  );
}
