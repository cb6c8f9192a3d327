// How a plugin talks to baton. Nothing here throws: without baton, the agent works as it did.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";

interface Launch {
  command: [string, ...string[]];
  variables: Record<string, string>;
  agent: string;
}

declare const BATON: Launch;

const HOOK_LIMIT_MS = 3000;
/** A shorter wait before a retry is throttling, and no reason to leave. */
const LONG_WAIT_MS = 60_000;

export interface Session {
  id: string;
  cwd: string;
}

export interface Delivery {
  /** For the model, and already framed. Empty if there is only a notice. */
  text: string;
  /** For the user. */
  notice: string;
}

/** A tool that has run, under the agent's own names. */
export interface ToolRun {
  name?: string;
  input?: unknown;
}

export interface Baton {
  send(value: unknown): void;
  /** Resolves when it has ended, or could not be started. */
  ended: Promise<void>;
  /** Closes its input, and kills it if that is not enough. */
  stop(): Promise<void>;
}

interface HookAnswer {
  /** For the user. */
  systemMessage?: string;
  decision?: "block";
  hookSpecificOutput?: { additionalContext: string };
}

/** Runs a command of baton's that reads and writes lines of JSON. */
export function start<Line>(command: string, flags: string[], onLine: (line: Line) => unknown): Baton {
  const [program, ...leading] = BATON.command;
  let child: ChildProcessByStdio<Writable, Readable, null>;
  try {
    child = spawn(program, [...leading, command, "--agent", BATON.agent, ...flags], {
      env: { ...process.env, ...BATON.variables },
      stdio: ["pipe", "pipe", "ignore"],
    });
  } catch {
    return { send() {}, ended: Promise.resolve(), async stop() {} };
  }
  const ended = new Promise<void>((resolve) => child.on("close", resolve).on("error", () => resolve()));
  let handled: Promise<unknown> = Promise.resolve();
  let partial = "";
  child.stdin.on("error", () => {});
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = (partial + chunk).split("\n");
    partial = lines.pop() ?? "";
    for (const line of lines) {
      // In order. baton reports a message that the agent refused as unconfirmed, and keeps it.
      handled = handled.then(() => onLine(JSON.parse(line))).catch(() => {});
    }
  });
  return {
    send: (value) => child.stdin.write(`${JSON.stringify(value)}\n`),
    ended,
    async stop() {
      const timer = setTimeout(() => child.kill(), HOOK_LIMIT_MS);
      child.stdin.end();
      await ended;
      clearTimeout(timer);
    },
  };
}

/** Runs `baton hook`. A `StopFailure` is a usage limit, and a `Retry` is a request that nobody typed. */
export async function ask(
  event: "TurnStart" | "ToolEnd" | "Asking" | "Milestone" | "StopFailure" | "Retry",
  session: { id: string; cwd?: string },
  prompt?: string,
  tool?: ToolRun,
): Promise<HookAnswer | undefined> {
  let answer: HookAnswer | undefined;
  const hook = start<HookAnswer>("hook", [], (line) => {
    answer = line;
  });
  const details = { prompt, tool_name: tool?.name, tool_input: tool?.input };
  hook.send({ hook_event_name: event, error: "rate_limit", session_id: session.id, cwd: session.cwd, ...details });
  await hook.stop();
  return answer;
}

/** Takes what is waiting for a session: at the start of a turn with its prompt, or within one after a tool. */
export async function collect(session: Session, cause: string | ToolRun): Promise<Delivery | undefined> {
  const answer = await (typeof cause === "string"
    ? ask("TurnStart", session, cause)
    : ask("ToolEnd", session, undefined, cause));
  return answer && { text: answer.hookSpecificOutput?.additionalContext ?? "", notice: answer.systemMessage ?? "" };
}

/** Says that a session has compacted or is ending, which may start a build in the background. */
export async function milestone(session: Session): Promise<void> {
  await ask("Milestone", session);
}

/** Where a notice for a session's window waits, if the plugin that got it cannot draw. */
export function noticeFile(id: string): string {
  return `${BATON.variables.XDG_STATE_HOME}/baton/notice-${encodeURIComponent(id)}`;
}

export function isLongWait(until: number): boolean {
  return until - Date.now() > LONG_WAIT_MS;
}

/** The session counts as open, and gets its direct messages, until this is stopped. */
export function listen(session: Session, deliver: (delivery: Delivery) => unknown): Baton {
  return start("listen", [`--session=${session.id}`, `--cwd=${session.cwd}`], deliver);
}
