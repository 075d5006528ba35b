// Usage: node typescript_offers.mjs URL MODE CALLS. Lists and calls a collection and a prompt with the official
// client, and prints what it saw. CALLS is JSON: {tool: {name, arguments}, prompt: {name, arguments}}.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, mode, calls] = process.argv.slice(2);
const { tool, prompt } = JSON.parse(calls);
const client = new Client({ name: "typescript-test", version: "1" }, { versionNegotiation: { mode } });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
console.log(
  JSON.stringify({
    version: client.getNegotiatedProtocolVersion(),
    tools: (await client.listTools()).tools.map(({ name }) => name),
    prompts: (await client.listPrompts()).prompts.map(({ name }) => name),
    found: (await client.callTool(tool)).structuredContent,
    text: (await client.getPrompt(prompt)).messages[0].content.text,
  }),
);
await client.close();
