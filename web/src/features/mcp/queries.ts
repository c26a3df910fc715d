import { queryOptions } from "@tanstack/react-query";
import { allPages, api, type Schemas } from "@/api";

export type McpServer = Schemas["McpServer"];

export const MCP_HREF = "/settings/mcp";
export const hrefOf = ({ id }: McpServer) => `${MCP_HREF}?server=${id}`;

export const mcpServersQuery = queryOptions({
  queryKey: ["mcp-servers"],
  queryFn: () => allPages((query) => api.GET("/api/v1/mcp-servers", { params: { query } })),
});

export const changeServer = (id: string, body: Schemas["McpServerPatch"]) =>
  api.PATCH("/api/v1/mcp-servers/{id}", { params: { path: { id } }, body });
