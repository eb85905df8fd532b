/// <reference lib="esnext.disposable" />

/** What to mount, and what scripts may do. With no source named, lx mounts what `lx sh` would. */
export interface Options {
  /** Mount the bundled handbook. */
  demo?: boolean;
  /** Mount these folders. */
  path?: string | readonly string[];
  /** Mount these spaces of Lexiang, by id, address or name. */
  space?: string | readonly string[];
  /** Mount these sources that `lx source add` has saved. */
  source?: string | readonly string[];
  /** Mount this MCP server, by URL or command. */
  mcp?: string;
  /** The name or file of the profile that describes the server at `mcp` or `url`. */
  profile?: string;
  /** Lexiang's endpoint, or the server of the profile. */
  url?: string;
  /** The company code that goes with a static token. */
  company?: string;
  /** The token for the server at `mcp` or `url`, or else for Lexiang. It is passed in the environment. */
  token?: string;
  /** What scripts may change: nothing, which is the default, drafts, or the source too. */
  write?: "none" | "draft" | "push";
  /** Whose drafts the scripts write and push. By default each Shell is a new author. */
  author?: string;
  /** The time that each script has, not counting remote calls; two minutes by default, and 0 for no limit. */
  timeoutMs?: number;
  /** The most bytes of output in a result. By default none is cut. */
  maxOutput?: number;
  /** Further flags of `lx mcp serve`, such as `--offline`. */
  flags?: readonly string[];
  /** Further environment variables for lx, such as `LX_EMBED_MODEL`. Scripts see none. */
  env?: Readonly<Record<string, string | undefined>>;
  /** The lx to run in place of the one in this package. */
  binary?: string;
}

export interface RunOptions {
  /** Stops the script, and rejects the call with the signal's reason. The shell stays usable. */
  signal?: AbortSignal;
}

/** What a script did. */
export interface Result {
  stdout: string;
  stderr: string;
  /** The exit status: 124 at the shell's time limit, and 125 at another limit. */
  status: number;
  /** Output was cut at `maxOutput`. `stderr` then names the file in the shell that has all of it. */
  truncated: boolean;
}

/** lx itself failed, or the shell is closed. A script's own failure is a status. */
export class LxError extends Error {}

/** A bash with a knowledge base at /kb. Its directory, variables, functions and /tmp last until it is closed. */
export class Shell implements AsyncDisposable {
  private constructor();
  /** Starts lx, or rejects with an {@link LxError}. */
  static open(options?: Options): Promise<Shell>;
  /** Runs a script, after those that were started before it. */
  run(script: string, options?: RunOptions): Promise<Result>;
  /** Stops any running script, and waits for lx's processes to end. Drafts stay. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Returns text as one word of a script, in which nothing is expanded. */
export function quote(text: string): string;
