// The official MCP client, for the crate's tests in tests/real. It starts the server that its
// arguments name, and prints its tools as one line of JSON. Then it makes a call for each line of
// its input, and prints the answer. The client holds each result to the tool's output schema.
import { createInterface } from "node:readline";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolRequestParamsSchema } from "@modelcontextprotocol/sdk/types.js";

const [command = "", ...args] = process.argv.slice(2);
const client = new Client({ name: "tests", version: "0" });
await client.connect(new StdioClientTransport({ command, args }));
try {
  console.log(JSON.stringify(await client.listTools()));
  for await (const line of createInterface({ input: process.stdin })) {
    const call = CallToolRequestParamsSchema.parse(JSON.parse(line));
    console.log(JSON.stringify(await client.callTool(call)));
  }
} finally {
  await client.close();
}
