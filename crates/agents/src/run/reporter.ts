// How a plugin tells `baton run` what a session is doing. baton decides which failure is a usage limit.

import { appendFileSync } from "node:fs";

interface Run {
  reports: string;
  /** To be submitted by the plugin. */
  prompt: string | null;
}

declare const RUN: Run;

export interface Status {
  isWorking: boolean;
  /** Why the latest request failed. */
  failure?: string;
  /** When the provider allows another try, in Unix milliseconds. */
  retryAt?: number;
}

export function report(session: string | undefined, status: Status): void {
  try {
    appendFileSync(RUN.reports, `${JSON.stringify({ pid: process.pid, at: Date.now(), session, ...status })}\n`);
  } catch {
    // Without baton, the agent works as it did.
  }
}

export function promptToSubmit(): string | null {
  return RUN.prompt;
}

/** `header` is the value of `Retry-After`: seconds, or a date. */
export function retryTime(header: string | undefined): number | undefined {
  return header ? Date.now() + Number(header) * 1000 || Date.parse(header) : undefined;
}
