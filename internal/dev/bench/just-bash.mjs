// Loads a folder into just-bash's library, then runs each line of standard input
// as a script and answers with one line of JSON: its standard output.
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [program, dir] = process.argv.slice(1);
const { Bash } = createRequire(realpathSync(program))("just-bash");
const files = {};
for (const name of readdirSync(dir, { recursive: true })) {
  if (name.endsWith(".mdx")) files["/kb/" + name] = readFileSync(dir + "/" + name, "utf8");
}
const bash = new Bash({ files, cwd: "/kb" });
for await (const script of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify((await bash.exec(script)).stdout));
}
