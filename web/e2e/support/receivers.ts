import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** Stands in for a webhook's service and a push service, on loopback. It refuses whatever goes to `/broken`. */
export async function startReceiver() {
  const received: { path: string | undefined; body: string }[] = [];
  const server = createHttpServer(async (request, response) => {
    received.push({ path: request.url, body: await text(request) });
    response.writeHead(request.url === "/broken" ? 503 : 201).end();
  });
  return {
    url: `http://127.0.0.1:${await portOf(server)}`,
    received,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** An SMTP server on loopback that accepts everything. */
export async function startMailbox() {
  const letters: string[] = [];
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    const say = (line: string) => socket.write(`${line}\r\n`);
    let letter: string[] | undefined;
    say("220 mailbox");
    createInterface({ input: socket, crlfDelay: Infinity })
      .on("error", () => socket.destroy())
      .on("line", (line) => {
        if (letter && line !== ".") return letter.push(line);
        if (letter) letters.push(letter.join("\n"));
        letter = line === "DATA" ? [] : undefined;
        return say(letter ? "354 go on" : line === "QUIT" ? "221 bye" : "250 ok");
      });
  });
  return {
    port: await portOf(server),
    letters,
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
