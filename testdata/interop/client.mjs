// Drives "lx mcp serve" with the official TypeScript client: node client.mjs stdio|http
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const overHTTP = process.argv[2] === "http";
const args = ["mcp", "serve", "--demo", "--max-memory", "16M"];
const token = "interop-bearer";

async function connect(transport) {
  const client = new Client({ name: "interop", version: "1" });
  await client.connect(transport);
  return client;
}

let client, server;
if (overHTTP) {
  server = spawn("lx", [...args, "--http", "0"], { env: { ...process.env, LX_HTTP_TOKEN: token }, stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const [address] = await once(createInterface(server.stdout), "line");
  assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  const url = new URL(address);
  await assert.rejects(connect(new StreamableHTTPClientTransport(url)), /Unauthorized/);
  client = await connect(new StreamableHTTPClientTransport(url, { requestInit: { headers: { Authorization: `Bearer ${token}` } } }));
} else {
  client = await connect(new StdioClientTransport({ command: "lx", args, env: process.env }));
}

// Once it has listed the tools, the client checks each result against the output schema.
const { tools } = await client.listTools();
assert.deepEqual(tools.map((tool) => tool.name), ["bash"]);
assert.equal(tools[0].annotations.readOnlyHint, overHTTP);
assert.match(tools[0].description, /demo handbook/);

const call = (command, session, options) => client.callTool({ name: "bash", arguments: { command, session } }, undefined, options);
const bash = async (...given) => (await call(...given)).structuredContent;

assert.deepEqual(await bash("cd /tmp; x=值; echo out; echo err >&2; exit 3"), { stdout: "out\n", stderr: "err\n", status: 3 });
assert.equal((await bash("echo $PWD $x")).stdout, "/tmp 值\n");
assert.equal((await bash("echo $PWD $x", "other")).stdout, "/kb\n");
assert.match((await call("grep -rl 超时 /kb")).content[0].text, /^\/kb\/.*\.mdx$/m);

const long = await bash("seq 100000");
assert.ok(long.truncated && long.stdout.length <= 30000 && long.stdout.endsWith("\n"));
assert.equal((await bash(`wc -l <${long.stderr.match(/\/tmp\/\S+/)[0]}`)).stdout, "100000\n");

// The next call would wait for the sleep, and time out, if the cancellation were lost.
const running = new AbortController();
await assert.rejects(call("sleep 110; x=late", undefined, { signal: running.signal, onprogress: () => running.abort("seen running") }), /seen running/);
assert.equal((await bash("echo $x")).stdout, "值\n");

const bomb = await call(`s=$(printf '%01000000d' 0); for ((i = 0; ; i++)); do declare "v$i=$s$i"; done`, "other");
assert.ok(bomb.isError);
assert.match(bomb.structuredContent.stderr, /memory limit/);
assert.equal((await bash("echo again", "other")).stdout, "again\n");

assert.equal((await bash("echo >/kb/handbook/new.mdx")).status, overHTTP ? 1 : 0);

const { prompts } = await client.listPrompts();
assert.match((await client.getPrompt({ name: prompts[0].name })).messages[0].content.text, /\/kb/);

await client.transport.terminateSession?.();
await client.close();
if (server) {
  server.kill();
  await once(server, "exit");
}

// The client accepts a result that is text alone.
const plain = await connect(new StdioClientTransport({ command: "lx", args: ["mcp", "serve", "--demo", "--text-only"], env: process.env }));
assert.match(plain.getInstructions(), /demo handbook/);
await plain.listTools();
assert.deepEqual(await plain.callTool({ name: "bash", arguments: { command: "echo 值" } }), { content: [{ type: "text", text: "值\n" }] });
await plain.close();
console.log("ok");
