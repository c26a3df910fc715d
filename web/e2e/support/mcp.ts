import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export const MCP_TOKEN = "Bearer wiki-token";

const inputSchema = { type: "object", properties: { title: { type: "string" } } };
const TOOLS = [
  { name: "read_page", description: "Reads a page of the wiki, as <b>Markdown</b>.", inputSchema },
  { name: "list_pages", description: "Lists the titles of all pages, newest first.", inputSchema },
  {
    name: "delete_page",
    description: "Deletes a page.",
    inputSchema,
    annotations: { destructiveHint: true },
  },
];

interface Message {
  id?: number | string;
  method: string;
  params?: { protocolVersion?: string; arguments?: { title?: string } };
}

async function answer(request: IncomingMessage, response: ServerResponse) {
  if (request.headers.authorization !== MCP_TOKEN) return response.writeHead(401).end();
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method, params } = (await json(request)) as Message;
  if (id === undefined) return response.writeHead(202).end();
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "wiki", version: "1" },
    },
    "tools/list": { tools: TOOLS },
    "tools/call": { content: [{ type: "text", text: `The page about ${params?.arguments?.title}.` }] },
  }[method];
  const outcome = result ? { result } : { error: { code: -32601, message: "No such method" } };
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}

/** An MCP server on loopback, over streamable HTTP, that wants `MCP_TOKEN`. */
export async function startWiki() {
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** For `python3 -c`: a stdio server whose one tool is described by the variable GREETING, backwards. */
export const GREETER = `import json, os, sys
for line in sys.stdin:
    asked = json.loads(line)
    if 'id' not in asked: continue
    tool = {'name': 'greet', 'description': os.environ['GREETING'][::-1], 'inputSchema': {'type': 'object'}}
    hello = {'protocolVersion': '2025-06-18', 'capabilities': {'tools': {}}, 'serverInfo': {'name': 'greeter', 'version': '1'}}
    result = {'initialize': hello, 'tools/list': {'tools': [tool]}}.get(asked['method'])
    outcome = {'result': result} if result else {'error': {'code': -32601, 'message': 'No such method'}}
    print(json.dumps({'jsonrpc': '2.0', 'id': asked['id'], **outcome}), flush=True)`;
