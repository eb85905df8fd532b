// The process of 'lx mcp serve', and JSON-RPC on its standard input and output.

import { spawn } from "node:child_process";

/**
 * @import { Socket } from "node:net"
 * @typedef {{ stdout: string, stderr: string, status: number, truncated?: boolean }} Output
 * @typedef {{ content: { text: string }[], structuredContent?: Output, isError?: boolean }} Reply
 * @typedef {{ resolve(reply: Reply): void, reject(reason: unknown): void }} Call
 */

// Longer than the server takes to end a session that will not stop.
const killAfterMs = 10_000;

export class LxError extends Error {
  name = "LxError";
}

export class Server {
  #child;
  /** @type {Promise<void>} */
  #ended;
  /** @type {string | undefined} */
  #endReason;
  /** @type {Map<number, Call>} */
  #pending = new Map();
  #lastId = 0;
  /** @type {Buffer[]} */
  #partialLine = [];

  /**
   * @param {string} binary
   * @param {string[]} args
   * @param {NodeJS.ProcessEnv} env
   */
  constructor(binary, args, env) {
    // In a process group of its own, the server outlasts a Ctrl-C that the program handles.
    const child = spawn(binary, args, { env, detached: process.platform !== "win32", windowsHide: true });
    this.#child = child;
    let words = "";
    child.on("error", (error) => (this.#endReason ??= `cannot start lx: ${error.message}`));
    child.stdin.on("error", () => {}); // The server has gone, and "close" says why.
    child.stderr.setEncoding("utf8").on("data", (text) => (words += text));
    child.stdout.on("data", (chunk) => this.#read(chunk));
    this.#ended = new Promise((resolve) => {
      child.on("close", (status, signal) => {
        this.#endReason ??= `lx ended with ${signal ? `signal ${signal}` : `status ${status}`}\n${words}`.trim();
        for (const call of this.#pending.values()) call.reject(new LxError(this.#endReason));
        resolve();
      });
    });
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  async request(method, params, signal) {
    signal?.throwIfAborted();
    if (this.#endReason) throw new LxError(this.#endReason);
    const id = ++this.#lastId;
    const abort = () => {
      this.#cancel(id);
      this.#pending.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener("abort", abort);
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { resolve, reject });
        this.#holdProgram();
        this.send({ id, method, params });
      });
    } finally {
      signal?.removeEventListener("abort", abort);
      this.#pending.delete(id);
      this.#holdProgram();
    }
  }

  /** @param {object} message */
  send(message) {
    this.#child.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  /** Stops the running scripts, and waits until the server has ended. */
  async close() {
    this.#endReason = "the shell is closed";
    for (const id of this.#pending.keys()) this.#cancel(id);
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), killAfterMs);
    await this.#ended;
    clearTimeout(timer);
  }

  /** @param {number} requestId */
  #cancel(requestId) {
    this.send({ method: "notifications/cancelled", params: { requestId } });
  }

  /** Lets the program exit while no call is pending. The server then sees its input close, and ends. */
  #holdProgram() {
    const pipes = /** @type {Socket[]} */ ([this.#child.stdin, this.#child.stdout, this.#child.stderr]);
    for (const handle of [this.#child, ...pipes]) {
      if (this.#pending.size > 0) handle.ref();
      else handle.unref();
    }
  }

  /**
   * Splits lines by hand, since readline would throw past any handler at one too long for a string.
   * @param {Buffer} chunk
   */
  #read(chunk) {
    for (let end; (end = chunk.indexOf("\n")) >= 0; chunk = chunk.subarray(end + 1)) {
      const line = Buffer.concat([...this.#partialLine.splice(0), chunk.subarray(0, end)]);
      try {
        this.#receive(JSON.parse(line.toString()));
      } catch (error) {
        this.#endReason ??= `cannot read lx's reply: ${error}`;
        this.#child.kill();
      }
    }
    this.#partialLine.push(chunk);
  }

  /** @param {{ id?: number | null, result?: Reply, error?: { message: string } }} message */
  #receive({ id, result, error }) {
    // A request too long to read is refused with no id, so it may be any of them.
    for (const call of id ? [this.#pending.get(id)] : this.#pending.values()) {
      if (error) call?.reject(new LxError(error.message));
      else if (result) call?.resolve(result);
    }
  }
}
