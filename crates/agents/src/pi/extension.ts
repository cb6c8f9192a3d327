import { ask, type Baton, collect, type Delivery, listen, milestone, type Session, start } from "../live/bridge.ts";

// Pi has no MCP client, so this is a small one. The types are the parts of Pi's that are used.

interface Context {
  cwd: string;
  hasUI: boolean;
  sessionManager: { getSessionId(): string };
  ui: { notify(line: string, kind: "info"): void };
}

interface Happening {
  prompt?: string;
  toolName?: string;
  input?: unknown;
  isError?: boolean;
  message?: { role: string; errorMessage?: string };
}

interface Message {
  customType: string;
  content: string;
  display: boolean;
}

interface Result {
  content: { type: "text"; text: string }[];
  isError?: boolean;
}

interface Pi {
  on(event: string, handler: (event: Happening, context: Context) => unknown): void;
  sendMessage(message: Message, options: { triggerTurn: boolean; deliverAs: "steer" }): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: unknown;
    execute(id: string, input: unknown, signal: unknown, onUpdate: unknown, context: Context): Promise<unknown>;
  }): void;
}

interface Answer {
  id?: number;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

interface Tools {
  tools: { name: string; description: string; inputSchema: unknown }[];
}

const START_LIMIT_MS = 5000;
const CALL_LIMIT_MS = 180_000;

/** Starts a server for one request, so that none is left to keep Pi from exiting. */
async function request<Reply>(method: string, params: unknown, limit: number): Promise<Reply> {
  let settle: (answer: Answer) => void = () => {};
  const answered = new Promise<Answer>((resolve) => {
    settle = resolve;
  });
  const server = start<Answer>("mcp", [], (answer) => {
    if (answer.method) return;
    if (answer.id !== 0 || answer.error) return settle(answer);
    server.send({ jsonrpc: "2.0", method: "notifications/initialized" });
    server.send({ jsonrpc: "2.0", id: 1, method, params });
  });
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "pi", version: "1" } };
  server.send({ jsonrpc: "2.0", id: 0, method: "initialize", params: hello });
  const giveUp = () => settle({ error: { message: "baton did not answer; `baton doctor` says why" } });
  const timer = setTimeout(giveUp, limit);
  void server.ended.then(giveUp);
  const { result, error } = await answered;
  clearTimeout(timer);
  void server.stop();
  if (error) throw new Error(error.message);
  return result as Reply;
}

function sessionOf(context: Context): Session {
  return { id: context.sessionManager.getSessionId(), cwd: context.cwd };
}

function message({ text }: Delivery): Message {
  return { customType: "baton", content: text, display: true };
}

export default async function baton(pi: Pi): Promise<void> {
  let listener: Baton | undefined;
  let isLimited = false;

  pi.on("session_start", async (_, context) => {
    await listener?.stop();
    // `pi -p` ends with its turn, and would lose a message that came late.
    if (!context.hasUI) return;
    listener = listen(sessionOf(context), (delivery) =>
      pi.sendMessage(message(delivery), { triggerTurn: true, deliverAs: "steer" }),
    );
  });
  pi.on("session_compact", (_, context) => milestone(sessionOf(context)));
  pi.on("session_shutdown", (_, context) => Promise.all([listener?.stop(), milestone(sessionOf(context))]));
  pi.on("before_agent_start", async ({ prompt }, context) => {
    const waiting = await collect(sessionOf(context), prompt ?? "");
    if (waiting?.text) return { message: message(waiting) };
    if (waiting && context.hasUI) context.ui.notify(waiting.notice, "info");
    return undefined;
  });
  pi.on("message_end", ({ message }) => {
    if (message?.role === "assistant") isLimited = /\b429\b|usage limit/i.test(message.errorMessage ?? "");
  });
  pi.on("agent_settled", async (_, context) => {
    const hint = isLimited && context.hasUI && (await ask("StopFailure", sessionOf(context)))?.systemMessage;
    if (hint) context.ui.notify(hint, "info");
  });
  pi.on("tool_result", async ({ toolName, input, isError }, context) => {
    const waiting = await collect(sessionOf(context), isError ? {} : { name: toolName, input });
    if (waiting?.text) pi.sendMessage(message(waiting), { triggerTurn: false, deliverAs: "steer" });
  });

  const { tools } = await request<Tools>("tools/list", {}, START_LIMIT_MS).catch((): Tools => ({ tools: [] }));
  for (const { name, description, inputSchema } of tools) {
    pi.registerTool({
      name: `baton_${name}`,
      label: `baton ${name}`,
      description,
      parameters: inputSchema,
      async execute(_id, input, _signal, _onUpdate, context) {
        const params = { name, arguments: input, _meta: { "baton/sessionID": sessionOf(context).id } };
        const { content, isError } = await request<Result>("tools/call", params, CALL_LIMIT_MS);
        if (isError) throw new Error(content.map((block) => block.text).join("\n"));
        return { content, details: {} };
      },
    });
  }
}
