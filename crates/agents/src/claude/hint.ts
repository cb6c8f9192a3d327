// Claude Code ignores what a hook prints when a turn has failed, but a plugin can draw a line.
// The types are the parts of Claude Code's that are used.

interface Launch {
  command: string[];
  variables: Record<string, string>;
  agent: string;
}

declare const BATON: Launch;

interface Engine {
  process: {
    run(command: string[], options: { stdin: string; env: Record<string, string> }): Promise<{ stdout: string }>;
  };
  ui: { log(line: string): void };
}

type Hook = ($: Engine, event: object, next: (event: object) => unknown) => Promise<unknown>;

export function register(on: (event: string, hook: Hook) => unknown): void {
  on("classic.StopFailure", async ($, event, next) => {
    try {
      const command = [...BATON.command, "hook", "--agent", BATON.agent];
      const { stdout } = await $.process.run(command, { stdin: JSON.stringify(event), env: BATON.variables });
      if (stdout) $.ui.log(JSON.parse(stdout).systemMessage);
    } catch {
      // Without baton, the agent works as it did.
    }
    return next(event);
  });
}
