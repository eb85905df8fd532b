// Runs a command with @modelcontextprotocol/server-everything on a loopback
// port, and its address in place of the argument URL:
// node everything.mjs streamableHttp|sse COMMAND ARG...
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Server } from "node:http";

const [transport, command, ...args] = process.argv.slice(2);

// The server would listen on every interface, at a fixed port.
const listening = new Promise((resolve) => {
  const listen = Server.prototype.listen;
  Server.prototype.listen = function () {
    return listen.call(this, 0, "127.0.0.1", () => resolve(this.address().port));
  };
});
console.log = console.error = () => {};
await import(`./node_modules/@modelcontextprotocol/server-everything/dist/transports/${transport}.js`);

const url = `http://127.0.0.1:${await listening}/${transport === "sse" ? "sse" : "mcp"}`;
const [status] = await once(spawn(command, args.map((arg) => (arg === "URL" ? url : arg)), { stdio: "inherit" }), "exit");
process.exit(status ?? 1);
