import { ask, isLongWait } from "../live/bridge.ts";

// In OpenCode 2.x, only a plugin of the window can draw. 1.x ignores this file.
// The types are the parts of OpenCode's that are used.

interface Happening {
  data: { sessionID: string; at?: number; error?: { status?: number }; item?: { type: string } };
}

interface Context {
  data: { on(event: string, handler: (event: Happening) => unknown): () => void };
  ui: { toast: { show(toast: { sessionID: string; message: string; variant: "info"; duration: number }): void } };
}

const TOAST_MS = 15_000;

function setup({ data, ui }: Context): () => void {
  async function show(event: "StopFailure" | "Typed", sessionID: string): Promise<void> {
    const message = (await ask(event, { id: sessionID }))?.systemMessage;
    if (message) ui.toast.show({ sessionID, message, variant: "info", duration: TOAST_MS });
  }
  const stops = [
    data.on(
      "session.execution.failed",
      ({ data }) => data.error?.status === 429 && show("StopFailure", data.sessionID),
    ),
    data.on(
      "session.retry.scheduled",
      ({ data }) => data.error?.status === 429 && isLongWait(data.at ?? 0) && show("StopFailure", data.sessionID),
    ),
    data.on("session.inbox.enqueued", ({ data }) => data.item?.type === "user" && show("Typed", data.sessionID)),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

export default { id: "baton-screen", setup };
