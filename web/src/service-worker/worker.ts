// Lets the installed app start without a network, and shows pushes. It keeps the app's own files and
// nothing else: requests to the API never pass through it.

/** Prepended by the build: the files that a start needs, and every hashed file. */
declare const BUILD: { shell: string[]; assets: string[] };

const worker = self as unknown as ServiceWorkerGlobalScope;
const root = worker.registration.scope;
const cacheName = `stoa:${root}`;
const absolute = (path: string) => new URL(path, root).href;

const hashedFiles = new Set(BUILD.assets.map(absolute));
const unhashedFiles = [root, absolute("theme.js")];
const SERVER_PATH = /^(api|v1)\//;

async function install() {
  const cache = await caches.open(cacheName);
  await cache.addAll([...unhashedFiles, ...BUILD.shell.map(absolute)]);
  await worker.skipWaiting();
}

async function dropOlderBuilds() {
  const cache = await caches.open(cacheName);
  for (const request of await cache.keys()) {
    if (!hashedFiles.has(request.url) && !unhashedFiles.includes(request.url)) await cache.delete(request);
  }
  await worker.clients.claim();
}

async function cacheFirst(event: FetchEvent): Promise<Response> {
  const cache = await caches.open(cacheName);
  const kept = await cache.match(event.request, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(event.request);
  // An access proxy may answer with its sign-in page, which must not be kept as a script.
  if (response.ok && !response.redirected) event.waitUntil(cache.put(event.request, response.clone()));
  return response;
}

async function networkFirst(request: Request, fallbackUrl: string): Promise<Response> {
  try {
    return await fetch(request);
  } catch {
    return (await caches.match(fallbackUrl, { cacheName, ignoreVary: true })) ?? Response.error();
  }
}

type Pushed = Record<"id" | "title" | "text" | "path", string>;

/** Browsers end a subscription whose pushes show nothing, so one that cannot be read is still shown. */
function pushedIn(data: PushMessageData | null): Pushed {
  let sent: Record<string, unknown> = {};
  try {
    sent = Object(data?.json());
  } catch {
    // The defaults below lead to the list.
  }
  const text = (name: string, otherwise = "") => (typeof sent[name] === "string" ? sent[name] : otherwise);
  return {
    id: text("id"),
    title: text("title", "Stoa"),
    text: text("text"),
    path: text("path", "notifications"),
  };
}

function show({ id, title, text, path }: Pushed): Promise<void> {
  const options = { body: text, tag: id, icon: absolute("icon-192.png"), data: { id, path } };
  return worker.registration.showNotification(title, options);
}

async function open({ id, path }: Pick<Pushed, "id" | "path">) {
  const wanted = absolute(`./${path}`);
  const url = wanted.startsWith(root) ? wanted : root;
  const tabs = (await worker.clients.matchAll({ type: "window" })).filter((it) => it.frameType !== "nested");
  const tab = tabs.find((it) => it.url === url) ?? tabs[0];
  if (!tab) return void (await worker.clients.openWindow(url));
  // The page goes there by itself, since a reload would cost it what is being typed.
  tab.postMessage({ id, path: url.slice(root.length) });
  await tab.focus();
}

worker.addEventListener("push", (event) => event.waitUntil(show(pushedIn(event.data))));
worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});
worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOlderBuilds()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(root)) return;
  if (SERVER_PATH.test(request.url.slice(root.length))) return;

  if (hashedFiles.has(request.url)) event.respondWith(cacheFirst(event));
  else if (request.destination === "document") event.respondWith(networkFirst(request, root));
  else if (unhashedFiles.includes(request.url)) event.respondWith(networkFirst(request, request.url));
});
