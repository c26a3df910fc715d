import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type Files, zipOf } from "./bundles";

export interface Release {
  owner: string;
  slug: string;
  version: string;
  summary: string;
  verdict: "clean" | "suspicious" | "malicious" | "pending";
  files: Files;
}

/** A server with ClawHub's API on loopback, which has what a test has published. */
export class ScriptedRegistry {
  /** Answers everything with this status while it is set. */
  refusal?: number;
  private readonly releases: Release[] = [];
  private readonly server = createServer((request, response) =>
    this.answer(new URL(request.url ?? "", this.url), response),
  );
  url = "";

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  /** The last of a skill is its latest. */
  publish(slug: string, release: Partial<Release> = {}): void {
    const files = { "SKILL.md": `---\nname: ${slug}\ndescription: How to ${slug}\n---\n\nDo it.\n` };
    const usual = { owner: "ada", version: "1.0.0", summary: `All about ${slug}`, files };
    this.releases.push({ ...usual, verdict: "clean", slug, ...release });
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private answer({ pathname, searchParams: query }: URL, response: ServerResponse) {
    const send = (content: unknown, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(content));
    if (this.refusal) return response.writeHead(this.refusal, { "retry-after": "7" }).end();
    const [route, slug = query.get("slug"), part, version = query.get("version")] = pathname
      .split("/")
      .slice(3);
    const latest = [...new Map(this.releases.map((it) => [`${it.owner}/${it.slug}`, it])).values()];
    if (route === "search")
      return send({ results: latest.filter((it) => it.slug.includes(query.get("q") ?? "")).map(itemOf) });
    if (!slug) {
      if (query.get("sort") === "name") latest.sort((a, b) => a.slug.localeCompare(b.slug));
      const start = Number(query.get("cursor"));
      const end = start + Number(query.get("limit"));
      const nextCursor = end < latest.length ? String(end) : null;
      return send({ items: latest.slice(start, end).map(itemOf), nextCursor });
    }

    const isWanted = (it: Release) => it.slug === slug && it.owner === (query.get("ownerHandle") ?? it.owner);
    const matches = latest.filter(isWanted).map(({ owner }) => ({ ownerHandle: owner, slug }));
    if (matches.length > 1) return send({ matches }, 409);
    const release = this.releases.findLast((it) => isWanted(it) && it.version === (version ?? it.version));
    if (!release) return send({}, 404);
    if (route === "download") return response.end(zipOf(release.files));
    if (part === "file") return response.end(release.files[query.get("path") ?? ""]);
    if (part === "scan") return send({ security: { status: release.verdict, hasScanResult: true } });
    if (part === "versions") return send({ version: { files: Object.entries(release.files).map(listed) } });
    const skill = itemOf(release);
    return send({ skill, latestVersion: skill.latestVersion, owner: { handle: release.owner } });
  }
}

/** As ClawHub's list, it leaves the owner out. */
function itemOf({ slug, summary, version }: Release) {
  return {
    slug,
    displayName: slug,
    summary,
    latestVersion: { version },
    stats: { downloads: 1200, stars: 34 },
  };
}

function listed([path, text]: [string, string]) {
  return { path, size: Buffer.byteLength(text), sha256: createHash("sha256").update(text).digest("hex") };
}
