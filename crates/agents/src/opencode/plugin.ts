import { writeFile } from "node:fs/promises";
import { ask, type Baton, collect, type Delivery, isLongWait, listen, milestone, noticeFile } from "../live/bridge.ts";

// OpenCode 1.x calls `server`, and 2.x calls `setup`. The types are the parts of each that are used.

interface Info {
  parentID?: string;
}

interface Part {
  type: string;
  id?: string;
  sessionID?: string;
  messageID?: string;
  text?: string;
  synthetic?: boolean;
}

/** What a turn runs with. The agent carries the user's permissions. */
interface Mode {
  agent: string;
  model: { providerID: string; modelID: string; variant?: string };
}

interface Prompt {
  path: { id: string };
  body: Mode & { parts: Part[]; variant: string | undefined; noReply: boolean };
}

interface Context1 {
  directory: string;
  client: {
    session: {
      get(request: { path: { id: string } }): Promise<{ data?: Info }>;
      abort(request: { path: { id: string } }): Promise<unknown>;
      prompt(request: Prompt): Promise<unknown>;
      promptAsync(request: Prompt): Promise<unknown>;
    };
    tui: { showToast(request: { body: { message: string; variant: "info"; duration: number } }): Promise<unknown> };
  };
}

interface BusEvent {
  type: string;
  properties: {
    info?: { id: string };
    sessionID?: string;
    /** `next` is when a request will be tried again. */
    status?: { next?: number };
    error?: { data?: { statusCode?: number } };
  };
}

interface Call {
  sessionID: string;
  tool: string;
  /** 1.x calls the tool's input `args`. */
  args?: unknown;
  input?: unknown;
}

interface Context2 {
  location: { directory: string };
  session?: {
    get(request: { sessionID: string }): Promise<Info>;
    interrupt(request: { sessionID: string }): Promise<unknown>;
    synthetic(request: { sessionID: string; text: string; description: string; resume: boolean }): Promise<unknown>;
    hook(name: "prompt", run: (event: { sessionID: string; prompt: { text: string } }) => unknown): Promise<unknown>;
    hook(name: "compaction", run: (event: { sessionID: string }) => unknown): Promise<unknown>;
  };
  event: { subscribe(): AsyncIterable<{ type: string; data: { sessionID: string; at: number } }> };
  tool: { hook(name: "execute.after", run: (call: Call) => unknown): Promise<unknown> };
}

/** OpenCode does not say when a session leaves the screen, so the latest few count as open. */
const MOST_OPEN = 8;
const TOAST_MS = 15_000;
/** 1.x draws a toast under the prompt's box, if it comes while a new session's screen is being laid out. */
const LAYOUT_MS = 1500;
/** Enough time to ask baton and to stop the turn. */
const BEFORE_RETRY_MS = 3000;

class OpenSessions {
  /** Oldest first. A session outlasts its listener, which the signal that stops OpenCode can end first. */
  readonly #ids = new Set<string>();
  readonly #listeners = new Map<string, Baton>();
  readonly #cwd: string;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  keep(id: string, wake: (delivery: Delivery) => unknown): void {
    this.#ids.delete(id);
    this.#ids.add(id);
    if (!this.#listeners.has(id)) {
      const listener = listen({ id, cwd: this.#cwd }, wake);
      this.#listeners.set(id, listener);
      void listener.ended.then(() => this.#listeners.get(id) === listener && this.#listeners.delete(id));
    }
    for (const old of [...this.#ids].slice(0, -MOST_OPEN)) void this.#close(old);
  }

  forget(id: string): void {
    void this.#listeners.get(id)?.stop();
    this.#listeners.delete(id);
    this.#ids.delete(id);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#ids].map((id) => this.#close(id)));
  }

  #close(id: string): Promise<void> {
    this.forget(id);
    return milestone({ id, cwd: this.#cwd });
  }
}

/** A hook that throws would fail the user's turn. */
function harmless<Arguments extends unknown[]>(run: (...given: Arguments) => Promise<void>) {
  return (...given: Arguments): Promise<void> => run(...given).catch(() => {});
}

/** OpenCode waits out a limit and then goes on by itself, which it must not do once the task has moved. */
function guardRetry(id: string, at: number, stop: () => Promise<unknown>): void {
  const check = harmless(async () => {
    if ((await ask("Retry", { id }))?.decision === "block") await stop();
  });
  setTimeout(check, at - Date.now() - BEFORE_RETRY_MS).unref();
}

async function server({ client, directory: cwd }: Context1) {
  // Tells baton's MCP server that `_baton_session` is ours, and not the model's.
  process.env.BATON_OPENCODE_PLUGIN = String(process.pid);
  const open = new OpenSessions(cwd);
  const modes = new Map<string, Mode>();
  const isSubagent = async (id: string) => Boolean((await client.session.get({ path: { id } })).data?.parentID);
  // 1.x does not draw synthetic parts.
  const toast = (message: string) => client.tui.showToast({ body: { message, variant: "info", duration: TOAST_MS } });

  async function deliver(id: string, { text, notice }: Delivery, wakes: boolean): Promise<void> {
    const mode = modes.get(id);
    if (!mode) return;
    const parts = [{ type: "text", text, synthetic: true }];
    const request = { path: { id }, body: { ...mode, variant: mode.model.variant, parts, noReply: !wakes } };
    await (wakes ? client.session.promptAsync(request) : client.session.prompt(request));
    await toast(notice);
  }

  return {
    "chat.message": harmless(
      async ({ sessionID: id }: { sessionID: string }, turn: { message: Mode & { id: string }; parts: Part[] }) => {
        const typed = turn.parts.filter((part) => !part.synthetic);
        if (typed.length === 0 || (await isSubagent(id))) return;
        modes.set(id, { agent: turn.message.agent, model: turn.message.model });
        const waiting = await collect({ id, cwd }, typed.map((part) => part.text ?? "").join("\n"));
        open.keep(id, (delivery) => deliver(id, delivery, true));
        if (!waiting) return;
        // Parts are ordered by id.
        const place = { id: `${turn.parts.at(-1)?.id}b`, sessionID: id, messageID: turn.message.id };
        if (waiting.text) turn.parts.push({ ...place, type: "text", text: waiting.text, synthetic: true });
        setTimeout(() => toast(waiting.notice).catch(() => {}), LAYOUT_MS).unref();
      },
    ),
    "tool.execute.before": harmless(async ({ tool, sessionID }: Call, call: { args: Record<string, unknown> }) => {
      if (!tool.startsWith("baton_")) return;
      call.args._baton_session = "";
      if (!(await isSubagent(sessionID))) call.args._baton_session = sessionID;
    }),
    "tool.execute.after": harmless(async ({ sessionID: id, tool, args }: Call) => {
      const waiting = open.has(id) && (await collect({ id, cwd }, { name: tool, input: args }));
      if (waiting) await deliver(id, waiting, false);
    }),
    event: harmless(async ({ event }: { event: BusEvent }) => {
      const { sessionID: id, status, error } = event.properties;
      if (id && status?.next) guardRetry(id, status.next, () => client.session.abort({ path: { id } }));
      if (id && open.has(id) && (error?.data?.statusCode === 429 || isLongWait(status?.next ?? 0))) {
        const hint = (await ask("StopFailure", { id }))?.systemMessage;
        if (hint) await toast(hint);
      }
      if (/^(permission|question)\.asked$/.test(event.type) && id && open.has(id)) await ask("Asking", { id, cwd });
      if (event.type === "session.compacted" && id && open.has(id)) await milestone({ id, cwd });
      if (event.type === "session.deleted" && event.properties.info) open.forget(event.properties.info.id);
    }),
    dispose: async () => open.closeAll(),
  };
}

async function setup({ session, tool, event, location }: Context2): Promise<(() => Promise<void>) | undefined> {
  // 1.x calls this too.
  if (!session) return undefined;
  const cwd = location.directory;
  const open = new OpenSessions(cwd);
  const deliver = (sessionID: string, { text, notice }: Delivery, resume: boolean) =>
    session.synthetic({ sessionID, text, description: notice, resume });

  await session.hook(
    "prompt",
    harmless(async ({ sessionID: id, prompt }) => {
      if ((await session.get({ sessionID: id })).parentID) return;
      const waiting = await collect({ id, cwd }, prompt.text);
      open.keep(id, (delivery) => deliver(id, delivery, true));
      if (waiting?.text) await deliver(id, waiting, false);
      else if (waiting) await writeFile(noticeFile(id), waiting.notice);
    }),
  );
  await session.hook(
    "compaction",
    harmless(async ({ sessionID: id }) => {
      if (open.has(id)) await milestone({ id, cwd });
    }),
  );
  await tool.hook(
    "execute.after",
    harmless(async ({ sessionID: id, tool: name, input }) => {
      const waiting = open.has(id) && (await collect({ id, cwd }, { name, input }));
      if (waiting) await deliver(id, waiting, false);
    }),
  );
  void harmless(async () => {
    for await (const { type, data } of event.subscribe()) {
      if (type !== "session.retry.scheduled" || !open.has(data.sessionID)) continue;
      guardRetry(data.sessionID, data.at, () => session.interrupt({ sessionID: data.sessionID }));
    }
  })();
  return () => open.closeAll();
}

export default { id: "baton", server, setup };
