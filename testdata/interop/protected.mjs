// Runs a command beside the official SDK's example server, which demands an OAuth
// login and a token made for it alone. The variable URL has the server's address:
// node protected.mjs COMMAND ARG...
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Server } from "node:http";
import { createServer } from "node:net";

const [command, ...args] = process.argv.splice(2, Infinity, "--oauth", "--oauth-strict");

// The example must know its two ports before it listens, so they are opened here and handed over, on loopback.
const sockets = new Map();
for (const name of ["MCP_PORT", "MCP_AUTH_PORT"]) {
  const socket = createServer().listen(0, "127.0.0.1");
  await once(socket, "listening");
  process.env[name] = socket.address().port;
  sockets.set(socket.address().port, socket);
}
const listen = Server.prototype.listen;
Server.prototype.listen = function (port) {
  return listen.call(this, sockets.get(Number(port)));
};
console.log = console.error = () => {};
await import("./node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js");

const env = { ...process.env, URL: `http://localhost:${process.env.MCP_PORT}/mcp`, AUTH: `http://localhost:${process.env.MCP_AUTH_PORT}` };
const [status] = await once(spawn(command, args, { stdio: "inherit", env }), "exit");
process.exit(status ?? 1);
