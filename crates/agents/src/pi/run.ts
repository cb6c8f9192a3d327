import { report, retryTime, type Status } from "../run/reporter.ts";

// The types are the parts of Pi's that are used.

interface Context {
  sessionManager: { getSessionId(): string };
}

interface Happening {
  status?: number;
  headers?: Record<string, string>;
  message?: { role: string; errorMessage?: string };
}

interface Pi {
  on(event: string, handler: (event: Happening, context: Context) => unknown): void;
}

export default function batonRun(pi: Pi): void {
  let status: Status = { isWorking: false };
  function on(event: string, next: (event: Happening) => Status): void {
    pi.on(event, (happening, context) => {
      status = next(happening);
      report(context.sessionManager.getSessionId(), status);
    });
  }

  on("session_start", () => ({ isWorking: false }));
  // Pi tries a failed request again as a new run, so only a new prompt or a new answer ends a failure.
  on("before_agent_start", () => ({ isWorking: true }));
  on("agent_start", () => ({ ...status, isWorking: true }));
  on("after_provider_response", ({ status: code, headers }) =>
    code === 429
      ? { ...status, failure: `429 ${status.failure ?? ""}`, retryAt: retryTime(headers?.["retry-after"]) }
      : { isWorking: status.isWorking },
  );
  on("message_end", ({ message }) => {
    if (message?.role !== "assistant") return status;
    return message.errorMessage ? { ...status, failure: message.errorMessage } : { isWorking: true };
  });
  on("agent_settled", () => ({ ...status, isWorking: false }));
}
