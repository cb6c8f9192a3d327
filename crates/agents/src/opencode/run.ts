import { promptToSubmit, report, retryTime, type Status } from "../run/reporter.ts";

// OpenCode 1.x calls `server`, and 2.x calls `setup`. The types are the parts of each that are used.

interface Screen {
  clearPrompt(): Promise<unknown>;
  appendPrompt(request: { body: { text: string } }): Promise<unknown>;
  submitPrompt(): Promise<unknown>;
}

interface Event1 {
  type: string;
  properties: {
    sessionID?: string;
    status?: { type: "busy" | "idle" | "retry"; message?: string; next?: number };
    error?: { data?: { responseHeaders?: Record<string, string> } };
  };
}

interface Event2 {
  type: string;
  data: { sessionID?: string; at?: number; error?: { retryAfterMs?: number } };
}

interface Context2 {
  session?: unknown;
  event: { subscribe(): AsyncIterable<Event2> };
}

const SUBMIT_PAUSE_MS = 1500;
const SUBMIT_TRIES = 20;

/** The screen drops what it is sent before it is ready, and does not say when that is. */
async function submit(screen: Screen, text: string, isTaken: () => boolean): Promise<void> {
  for (let tries = 0; tries < SUBMIT_TRIES; tries++) {
    await new Promise((resolve) => setTimeout(resolve, SUBMIT_PAUSE_MS));
    if (isTaken()) return;
    await screen.clearPrompt();
    await screen.appendPrompt({ body: { text } });
    await screen.submitPrompt();
  }
}

async function server({ client }: { client: { tui: Screen } }) {
  const failures = new Map<string | undefined, Status>();
  let hasPrompt = false;
  const prompt = promptToSubmit();
  if (prompt) submit(client.tui, prompt, () => hasPrompt).catch(() => {});

  return {
    "chat.message": async () => {
      hasPrompt = true;
    },
    event: async ({ event: { type, properties } }: { event: Event1 }) => {
      const { sessionID: id, status, error } = properties;
      if (type === "session.error") {
        const retryAt = retryTime(error?.data?.responseHeaders?.["retry-after"]);
        failures.set(id, { isWorking: false, failure: JSON.stringify(error), retryAt });
      } else if (type !== "session.status") {
        return;
      }
      if (status?.type === "retry") {
        // Only a provider's own request makes it wait for long, and the event has no status code.
        report(id, { isWorking: true, failure: `429 ${status.message}`, retryAt: status.next });
      } else {
        if (status?.type === "busy") failures.delete(id);
        report(id, failures.get(id) ?? { isWorking: status?.type === "busy" });
      }
    },
  };
}

async function follow(events: AsyncIterable<Event2>): Promise<void> {
  for await (const { type, data } of events) {
    const { sessionID: id, error, at } = data;
    const failure = error && JSON.stringify(error);
    // OpenCode tries again sooner than the provider allows.
    const retryAt = error?.retryAfterMs ? Date.now() + error.retryAfterMs : at;
    if (["session.execution.started", "session.step.started", "session.retry.scheduled"].includes(type)) {
      report(id, { isWorking: true, failure, retryAt });
    } else if (type.startsWith("session.execution.")) {
      report(id, { isWorking: false, failure, retryAt });
    }
  }
}

async function setup({ session, event }: Context2): Promise<void> {
  // 1.x calls this too.
  if (session) follow(event.subscribe()).catch(() => {});
}

export default { id: "baton-run", server, setup };
