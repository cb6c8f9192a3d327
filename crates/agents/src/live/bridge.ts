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

export interface Session {
  id: string;
  cwd: string;
}

export interface Delivery {
  /** For the model, and already framed. */
  text: string;
  /** For the user. */
  notice: string;
}

export interface Baton {
  send(value: unknown): void;
  /** Resolves when it has ended, or could not be started. */
  ended: Promise<void>;
  /** Closes its input, and kills it if that is not enough. */
  stop(): Promise<void>;
}

interface HookAnswer {
  systemMessage: string;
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

/** Takes what is waiting for a session: at the start of a turn if there is a prompt, else within one. */
export async function collect(session: Session, prompt?: string): Promise<Delivery | undefined> {
  let delivery: Delivery | undefined;
  const hook = start<HookAnswer>("hook", [], ({ systemMessage, hookSpecificOutput }) => {
    delivery = hookSpecificOutput && { text: hookSpecificOutput.additionalContext, notice: systemMessage };
  });
  const event = prompt === undefined ? "ToolEnd" : "TurnStart";
  hook.send({ hook_event_name: event, session_id: session.id, cwd: session.cwd, prompt });
  await hook.stop();
  return delivery;
}

/** Says that a session has compacted or is ending, which may start a build in the background. */
export async function milestone(session: Session): Promise<void> {
  const hook = start("hook", [], () => {});
  hook.send({ hook_event_name: "Milestone", session_id: session.id, cwd: session.cwd });
  await hook.stop();
}

/** The session counts as open, and gets its direct messages, until this is stopped. */
export function listen(session: Session, deliver: (delivery: Delivery) => unknown): Baton {
  return start("listen", [`--session=${session.id}`, `--cwd=${session.cwd}`], deliver);
}
