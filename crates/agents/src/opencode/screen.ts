import { readFile, rm } from "node:fs/promises";
import { ask, isLongWait, noticeFile } from "../live/bridge.ts";

// In OpenCode 2.x, only a plugin of the window can draw. 1.x ignores this file.
// The types are the parts of OpenCode's that are used.

interface Happening {
  data: { sessionID: string; at?: number; error?: { status?: number } };
}

interface Context {
  data: { on(event: string, handler: (event: Happening) => unknown): () => void };
  ui: { toast: { show(toast: { sessionID: string; message: string; variant: "info"; duration: number }): void } };
}

const TOAST_MS = 15_000;

function setup({ data, ui }: Context): () => void {
  function show(sessionID: string, message: string | undefined): void {
    if (message) ui.toast.show({ sessionID, message, variant: "info", duration: TOAST_MS });
  }
  async function showWayOn({ data: { sessionID: id, error, at } }: Happening): Promise<void> {
    if (error?.status !== 429 || (at !== undefined && !isLongWait(at))) return;
    show(id, (await ask("StopFailure", { id }))?.systemMessage);
  }
  // The prompt is stored by now, so only the other plugin could see how things stood before it.
  async function showNotice({ data: { sessionID: id } }: Happening): Promise<void> {
    show(id, await readFile(noticeFile(id), "utf8").catch(() => undefined));
    await rm(noticeFile(id), { force: true });
  }
  const stops = [
    data.on("session.execution.failed", showWayOn),
    data.on("session.retry.scheduled", showWayOn),
    data.on("session.inbox.enqueued", showNotice),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

export default { id: "baton-screen", setup };
