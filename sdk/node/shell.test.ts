// Tests of the installed package, on Linux. 'go test ./internal/dev/release' installs it and runs them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { LxError, quote, Shell, type Options } from "lx";

const binary = fs.realpathSync("node_modules/.bin/lx");

/** Returns each process that runs this installation's binary. */
function processes(): { pid: number; command: string }[] {
  return fs.readdirSync("/proc").flatMap((pid) => {
    try {
      if (!/^\d/.test(pid) || fs.readlinkSync(`/proc/${pid}/exe`) !== binary) return [];
      return [{ pid: Number(pid), command: fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") }];
    } catch {
      return [];
    }
  });
}

async function waitUntil(condition: () => boolean): Promise<void> {
  for (const deadline = Date.now() + 30_000; !condition() && Date.now() < deadline; ) await sleep(10);
}

const find = (role: string) => processes().filter(({ command }) => command.includes(` mcp ${role} `));
const failure = (message: RegExp) => (error: unknown) => error instanceof LxError && message.test(error.message);

afterEach(() => assert.deepEqual(processes(), []));

test("results and state", async () => {
  await using shell = await Shell.open({ demo: true });
  assert.notDeepEqual(processes(), []);
  assert.deepEqual(await shell.run("cd 产品手册; x=甲; echo 错 >&2; (exit 3)"), { stdout: "", stderr: "错\n", status: 3, truncated: false });
  assert.equal((await shell.run("echo $PWD $x")).stdout, "/kb/产品手册 甲\n");
});

test("any quoted text comes back to its own call", async () => {
  const characters = [..."a '\"\\$`\n\r\t超😀\u2028\x1b"];
  let seed = 1;
  const pick = () => characters[(seed = (seed * 75 + 1) % 65521) % characters.length];
  const texts = Array.from({ length: 40 }, (_, size) => Array.from({ length: size ** 3 }, pick).join(""));
  await using shell = await Shell.open({ demo: true });
  const results = await Promise.all(texts.map((text) => shell.run(`printf %s ${quote(text)}`)));
  assert.deepEqual(results.map((result) => result.stdout), texts);
});

test("write modes", async () => {
  const path = fs.mkdtempSync("文档 ");
  const run = async (options: Options, script: string) => {
    await using shell = await Shell.open(options);
    return await shell.run(script);
  };
  assert.match((await run({ path }, "echo 新 >页.md")).stderr, /Read-only/);
  assert.notEqual((await run({ path, write: "draft", author: "app" }, "echo 新 >页.md; git add .; git push")).status, 0);
  assert.deepEqual(fs.readdirSync(path), []);
  assert.equal((await run({ path: [path], write: "push", author: "app" }, "git push")).status, 0);
  assert.equal(fs.readFileSync(`${path}/页.md`, "utf8"), "新\n");
});

test("output is whole, or says that it is not", async () => {
  await using whole = await Shell.open({ demo: true, flags: ["--max-memory=16M"] });
  assert.equal((await whole.run("yes 超时 | head -100000")).stdout, "超时\n".repeat(100_000));
  assert.equal((await whole.run("yes")).status, 125);
  await using cut = await Shell.open({ demo: true, maxOutput: 100 });
  const { truncated, stderr } = await cut.run("seq 1000");
  assert.ok(truncated);
  assert.equal((await cut.run(`wc -l <${stderr.split(" ").at(-1)}`)).stdout, "1000\n");
});

test("time limit", async () => {
  await using shell = await Shell.open({ demo: true, timeoutMs: 1000 });
  const { stdout, status } = await shell.run("echo early; sleep 100");
  assert.deepEqual([stdout, status], ["early\n", 124]);
});

test("a stopped script leaves the shell usable", async () => {
  await using shell = await Shell.open({ demo: true });
  await shell.run("x=kept");
  await assert.rejects(shell.run("x=early", { signal: AbortSignal.abort() }), { name: "AbortError" });
  await assert.rejects(shell.run("sleep 100; x=late", { signal: AbortSignal.timeout(100) }), { name: "TimeoutError" });
  assert.equal((await shell.run("echo $x")).stdout, "kept\n");
});

test("closing stops a script", async () => {
  await using shell = await Shell.open({ demo: true });
  await Promise.all([assert.rejects(shell.run("sleep 100"), failure(/closed/)), shell.close()]);
  await assert.rejects(shell.run("true"), failure(/closed/));
});

test("a program that does not close its shell gets its result, exits, and leaves no process", async () => {
  const program = `import { Shell } from "lx"; Shell.open({ demo: true }).then((s) => s.run("sleep 0.1; echo hi")).then((r) => console.log(r.stdout))`;
  assert.equal(execFileSync(process.execPath, ["--input-type=module", "-e", program], { encoding: "utf8", timeout: 30_000 }), "hi\n\n");
  await waitUntil(() => processes().length === 0);
});

test("failure to start", async () => {
  await assert.rejects(Shell.open({ path: "不存在" }), failure(/status 1\nlx: .*不存在/));
  await assert.rejects(Shell.open({ binary: "./absent" }), failure(/cannot start lx.*absent/));
  // @ts-expect-error A misspelt option is refused in JavaScript too.
  await assert.rejects(Shell.open({ paths: "." }), failure(/unknown flag/));
  await assert.rejects(Shell.open({ path: [] }), /path is empty/);
  await assert.rejects(Shell.open({ token: "" }), /token is empty/);
});

test("death of the session, and of the server", async () => {
  const path = fs.mkdtempSync("folder");
  await using shell = await Shell.open({ path, write: "push" });
  await waitUntil(() => find("worker").length > 0);
  const [[worker], [server]] = [find("worker"), find("serve")];
  const call = shell.run("x=lost; echo >started; git add .; git push; sleep 100");
  await waitUntil(() => fs.existsSync(`${path}/started`));
  process.kill(worker.pid, "SIGKILL");
  await assert.rejects(call, failure(/session was killed/));
  assert.equal((await shell.run("echo ${x-new}")).stdout, "new\n");
  process.kill(server.pid, "SIGKILL");
  await assert.rejects(shell.run("sleep 100"), failure(/SIGKILL/));
  await assert.rejects(shell.run("true"), failure(/SIGKILL/));
  await waitUntil(() => processes().length === 0);
});

test("a token reaches its server, and no command line", async (t) => {
  const seen = new Set<string | undefined>();
  const server = createServer((request, response) => {
    seen.add(request.headers.authorization);
    response.writeHead(401).end();
  });
  t.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  for (const options of [{ url, token: "secret-1" }, { mcp: url, token: "secret-2" }]) {
    await using shell = await Shell.open(options);
    const result = await shell.run("env; ls");
    assert.notEqual(result.status, 0);
    assert.doesNotMatch(JSON.stringify([result, processes()]), /secret/);
  }
  assert.deepEqual([...seen], ["Bearer secret-1", "Bearer secret-2"]);
});
