// Shell: its options as the flags of 'lx mcp serve', and its scripts as calls of the bash tool.
// index.d.ts describes it for users. This is JavaScript that tsc checks, so that a release needs only Go.

import { fileURLToPath } from "node:url";
import { LxError, Server } from "./server.js";

/** @import * as api from "./index.js" */

export { LxError };

const bundledBinary = new URL(process.platform === "win32" ? "bin/lx.exe" : "bin/lx", import.meta.url);

/** @implements {api.Shell} */
export class Shell {
  #server;

  /** @param {Server} server */
  constructor(server) {
    if (!(server instanceof Server)) throw new TypeError("use 'await Shell.open(options)'");
    this.#server = server;
  }

  /** @type {typeof api.Shell.open} */
  static async open(options = {}) {
    const { token, author, timeoutMs, maxOutput, write = "none", flags = [], env, binary, ...sources } = options;
    const timeout = timeoutMs === undefined ? undefined : `${timeoutMs}ms`;
    // The server's own defaults suit a model, not a program: it would cut output and end an idle session.
    const named = { ...sources, write, timeout, "max-output": maxOutput ?? "1G", "session-idle": "1000000h" };
    const args = Object.entries(named).flatMap(([name, value]) => texts(name, value).map((text) => `--${name}=${text}`));
    const variables = { ...process.env, ...env };
    const tokenVariable = sources.profile ? "LX_SOURCE_TOKEN" : sources.mcp ? "LX_RESOURCES_TOKEN" : "LX_ACCESS_TOKEN";
    for (const text of texts("token", token)) variables[tokenVariable] = text;
    for (const text of texts("author", author)) variables.LX_SESSION = text;
    const server = new Server(binary ?? fileURLToPath(bundledBinary), ["mcp", "serve", ...args, ...flags], variables);
    try {
      await server.request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "lx-node", version: "1" } });
    } catch (error) {
      await server.close();
      throw error;
    }
    server.send({ method: "notifications/initialized" });
    return new Shell(server);
  }

  /** @type {api.Shell["run"]} */
  async run(script, { signal } = {}) {
    const reply = await this.#server.request("tools/call", { name: "bash", arguments: { command: script } }, signal);
    const output = reply.structuredContent;
    if (!output || reply.isError) throw new LxError((output?.stderr ?? reply.content[0].text).trim());
    return { stdout: output.stdout, stderr: output.stderr, status: output.status, truncated: output.truncated ?? false };
  }

  close() {
    return this.#server.close();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

/** @type {typeof api.quote} */
export function quote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * Returns an option's values. An empty one is refused, since lx would fall back on the user's own login.
 * @param {string} name
 * @param {string | number | boolean | readonly string[] | undefined} value
 */
function texts(name, value) {
  if (value === undefined) return [];
  const all = [value].flat().map((one) => String(one ?? ""));
  if (all.length === 0 || all.includes("")) throw new TypeError(`${name} is empty`);
  return all;
}
