// Uses the pages of "lx mcp serve --multi-user" in Chromium, and the key that they give with the official client.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import puppeteer from "puppeteer-core";

async function start(...args) {
  const child = spawn("lx", args, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  const [address] = await once(createInterface(child.stdout), "line");
  return [child, address];
}

const [, source] = await start("emulate", "kb", "--oauth");
const [server, address] = await start("mcp", "serve", "--http", "0", "--multi-user", "--url", source);
const browser = await puppeteer.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  // Tests may run as root. Every name but loopback's fails, so the browser reaches nothing else.
  args: ["--no-sandbox", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  timeout: 120_000,
});
const page = await browser.newPage();
page.setDefaultTimeout(120_000);
const refused = [];
page.on("console", (message) => message.text().includes("Content Security Policy") && refused.push(message.text()));
const follow = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);
const text = (selector) => page.$eval(selector, (element) => element.textContent);

await page.goto(address.replace("/mcp", "/login"));
await follow("a.button");
const { url, headers } = JSON.parse(await text("#config")).mcpServers.lx;
const client = new Client({ name: "interop", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
const bash = async (command) => (await client.callTool({ name: "bash", arguments: { command } })).structuredContent;
await bash(`cd docs; sed -i 's/五天/十天/' 请假.mdx; echo '\`<img src=x onerror=alert(1)>\`' > new.mdx`);

await follow("nav a[href=drafts]");
assert.match(await text("form[action=drafts]"), /<img src=x onerror=alert\(1\)>/);
assert.equal(await text(".removed"), "五");
await page.click("input[name=mark]");
await follow("button[value=push]");
assert.match(await text("[role=status]"), /modified: docs\/请假.mdx\nPushed 1 change/);
assert.equal((await bash("git status --short; cat 请假.mdx")).stdout, "?? new.mdx\n年假有十天。\n");
await follow("button[value=discard]");
assert.match(await text("body"), /no drafts/);
await follow("nav button");
assert.equal(await text("h1"), "Sign in");
assert.deepEqual(refused, []);
await browser.close();

// A call that is running at SIGTERM gets its answer.
const running = bash("sleep 1; echo drained");
while (!(await (await fetch(address.replace("/mcp", "/metrics"))).text()).includes("lx_scripts_running 1"));
server.kill();
const exit = once(server, "exit");
assert.equal((await running).stdout, "drained\n");
assert.deepEqual(await exit, [0, null]);
console.log("ok");
process.exit();
