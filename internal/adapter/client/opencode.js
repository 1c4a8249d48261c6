// Written by `proctor adapter opencode install`. It passes OpenCode's events to proctor.
// @ts-check
import { spawn } from "node:child_process";

const command = ["proctor", "adapter", "opencode", "hook"];

/** @typedef {{systemMessage?: string, hookSpecificOutput?: {permissionDecisionReason?: string, additionalContext?: string}}} Answer */
/** @typedef {{tool: string, sessionID: string, args?: unknown}} Call */

/** @param {{directory: string, client: {tui: {showToast(toast: {body: {message: string, variant: string}}): Promise<unknown>}}}} host */
export const Proctor = async ({ directory, client }) => {
  /** @type {(event: string, session: string, fields?: object) => Promise<Answer>} */
  const ask = (event, session, fields) =>
    new Promise((resolve, reject) => {
      const child = spawn(command[0], command.slice(1), { cwd: directory });
      let out = "";
      let err = "";
      child.stdout.setEncoding("utf8").on("data", (text) => (out += text));
      child.stderr.setEncoding("utf8").on("data", (text) => (err += text));
      child.on("error", reject).stdin.on("error", () => {});
      child.on("close", (code) => {
        try {
          code === 0 ? resolve(JSON.parse(out || "{}")) : reject(new Error(err || `proctor exited with ${code}`));
        } catch (error) {
          reject(error);
        }
      });
      child.stdin.end(JSON.stringify({ hook_event_name: event, session_id: session, cwd: directory, ...fields }));
    });

  // Only a tool fails closed. Any other error would break the session.
  /** @type {typeof ask} */
  const tell = (event, session, fields) => ask(event, session, fields).catch((error) => ({ systemMessage: String(error) }));

  /** @type {Map<string, Promise<Answer>>} */
  const handoffs = new Map();
  /** @param {string} session */
  const handoff = (session) => {
    const answer = handoffs.get(session) ?? tell("SessionStart", session, { source: "resume" });
    handoffs.set(session, answer);
    return answer;
  };

  /** @param {string} session */
  const finish = async (session) => {
    const message = (await tell("Stop", session)).systemMessage;
    await tell("SessionEnd", session);
    if (message) {
      const variant = message.startsWith("proctor: the gate is green") ? "success" : "error";
      await client.tui.showToast({ body: { message, variant } }).catch(() => {});
    }
    return message;
  };
  /** @type {Promise<string | undefined>} */
  let finished = Promise.resolve(undefined);

  return {
    /** @type {(input: {sessionID: string}, output: {parts: {text?: string, synthetic?: boolean}[]}) => Promise<void>} */
    "chat.message": async ({ sessionID }, { parts }) => {
      await handoff(sessionID);
      await tell("UserPromptSubmit", sessionID, { prompt: parts.flatMap((part) => (part.text && !part.synthetic ? [part.text] : [])).join("\n") });
    },
    /** @type {(input: {sessionID?: string}, output: {system: string[]}) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await handoff(sessionID)).hookSpecificOutput?.additionalContext;
      if (text) system.push(text);
    },
    /** @type {(input: Call, output: {args: unknown}) => Promise<void>} */
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const refusal = (await ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args })).hookSpecificOutput?.permissionDecisionReason;
      if (refusal) throw new Error(refusal);
    },
    /** @type {(input: Call, output: {output: string}) => Promise<void>} */
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const text = (await tell("PostToolUse", sessionID, { tool_name: tool, tool_input: args })).hookSpecificOutput?.additionalContext;
      if (text) result.output += `\n\n${text}`;
    },
    /** @type {(input: {event: {type: string, properties: {sessionID: string}}}) => Promise<void>} */
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") handoffs.delete(properties.sessionID);
      if (type === "session.idle") finished = finished.then(() => finish(properties.sessionID));
    },
    dispose: async () => {
      const message = await finished;
      if (message) console.error(message);
    },
  };
};
