// Passes opencode's events to `brainbox hook`, and its hints to the model.
// `brainbox setup` writes this file, and `brainbox setup --remove` deletes it.

import { execFile } from "node:child_process";
import type { Plugin } from "@opencode-ai/plugin";

const COMMAND: [string, ...string[]] = ["brainbox", "hook", "--client", "opencode"];
const TIMEOUT_MS = 3000;

/** Runs the hook and resolves with its hint. Any failure, a missing brainbox included, is no hint. */
function runHook(payload: object): Promise<string | undefined> {
  const [program, ...args] = COMMAND;
  return new Promise<string>((resolve) => {
    const child = execFile(program, args, { timeout: TIMEOUT_MS }, (_error, stdout) => resolve(stdout));
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((reply) => (JSON.parse(reply) as { additional_context?: string }).additional_context)
    .catch(() => undefined);
}

export const Brainbox: Plugin = async ({ directory }) => {
  // opencode does not wait for its event handlers, so this chain keeps the events in order.
  let queue: Promise<void> = Promise.resolve();
  // A hint waits here until its session next sends the model something.
  const hints = new Map<string, string[]>();

  function send(session: string, payload: object): Promise<void> {
    queue = queue.then(async () => {
      const hint = await runHook({ directory, ...payload });
      if (hint) hints.set(session, [...(hints.get(session) ?? []), hint]);
    });
    return queue;
  }

  function takeHints(session: string): string | undefined {
    const text = hints.get(session)?.join("\n\n");
    hints.delete(session);
    return text;
  }

  return {
    event: async ({ event }) => {
      const payload = { hook: "event", event };
      if (event.type === "session.created") {
        await send(event.properties.info.id, payload);
      } else if (event.type === "session.compacted" || event.type === "session.idle") {
        await send(event.properties.sessionID, payload);
      } else if (event.type === "message.part.updated") {
        const { part } = event.properties;
        if (part.type === "tool" && part.state.status === "error") await send(part.sessionID, payload);
      }
    },

    "chat.message": async (input, output) => {
      const { sessionID } = input;
      await send(sessionID, { hook: "chat.message", input, output });
      const [text, last] = [takeHints(sessionID), output.parts.at(-1)];
      if (text && last) {
        // Parts are sorted by id.
        const id = `${last.id}z`;
        output.parts.push({ id, sessionID, messageID: output.message.id, type: "text", text, synthetic: true });
      }
    },

    "tool.execute.before": async (input, output) => {
      if (input.tool.startsWith("brainbox_")) {
        await send(input.sessionID, { hook: "tool.execute.before", input, output });
      }
    },

    "tool.execute.after": async (input, output) => {
      await send(input.sessionID, { hook: "tool.execute.after", input, output });
      // The result of an MCP tool has no such text.
      const text = typeof output?.output === "string" && takeHints(input.sessionID);
      if (text) output.output += `\n\n${text}`;
    },
  };
};
