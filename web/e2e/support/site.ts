import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const DOT = Buffer.from("R0lGODlhAQABAIAAADNmmf///ywAAAAAAQABAAACAkQBADs=", "base64");
const PAGE = "<nav>Menu</nav><h1>Herons</h1><p>They <b>stand still</b> in shallow water.</p>";

/** A page, a picture and a SearXNG that finds the page, on loopback. */
export async function startSite() {
  const server = createServer((request, response) => {
    const send = (type: string, content: string | Buffer) =>
      response.writeHead(200, { "content-type": type }).end(content);
    if (request.url === "/herons") return send("text/html", PAGE);
    if (request.url === "/heron.gif") return send("image/gif", DOT);
    const results = [
      { title: "All about <i>herons</i>", url: `${url}/herons`, content: "Long legs, and much patience." },
      { title: "A trap", url: "javascript:void(0)", content: "It must not become a link." },
    ];
    return send("application/json", JSON.stringify({ results }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
