// An MCP server whose one tool returns the text that it was started with.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "tickets", version: "1.0.0" });
server.registerTool("get_ticket", {}, () => ({
  content: [{ type: "text", text: process.argv[2] }],
}));
await server.connect(new StdioServerTransport());
