// Written by `hearsay connect`, which replaces this file each time that it runs.
import { execFile } from "node:child_process"

const [program, ...hookArguments] = ["hearsay"]

// run resolves to what the program printed, or to nothing if it failed in any way.
function run(args, input = "") {
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 5000, windowsHide: true }, (error, stdout) => resolve(error ? "" : stdout))
    child.stdin.on("error", () => {}).end(input)
  }).catch(() => "")
}

export const Hearsay = async ({ client, directory }) => {
  if (!(await run(["version"]))) return {} // A teammate may not have Hearsay.

  const sessions = new Map()
  const started = new Set()

  // describe finds the conversation that a subagent's session belongs to.
  async function describe(id) {
    if (!sessions.has(id)) {
      const { data } = await client.session.get({ path: { id } })
      sessions.set(id, {
        root: data.parentID ? (await describe(data.parentID)).root : id,
        // `opencode run` allows no questions, and exits before an extra turn is answered.
        unattended: data.permission?.some((rule) => rule.permission === "question" && rule.action === "deny"),
      })
    }
    return sessions.get(id)
  }

  async function hook(name, id, fields = {}) {
    try {
      const { root } = await describe(id)
      const event = { hook_event_name: name, session_id: root, agent_id: id === root ? "" : id, cwd: directory, ...fields }
      return JSON.parse(await run(hookArguments, JSON.stringify(event)))
    } catch {
      return {}
    }
  }

  // start calls a session new only if it has no messages. A fork has its parent's.
  async function start(id) {
    if (started.has(id)) return {}
    started.add(id)
    if ((await describe(id)).root !== id) return hook("subagent.start", id)
    const { data } = await client.session.messages({ path: { id }, query: { limit: 1 } })
    return hook("session.start", id, { source: data?.length === 0 ? "startup" : "resume" })
  }

  const isRoot = (id) => sessions.get(id)?.root === id

  return {
    config: async (config) => {
      config.mcp ??= {}
      config.mcp.hearsay ??= { type: "local", command: [program, "mcp"] }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n")
      const answers = [await start(sessionID).catch(() => ({})), await hook("chat.message", sessionID, { prompt })]
      const text = answers.map((answer) => answer.context).filter(Boolean).join("\n\n")
      if (isRoot(sessionID)) Object.assign(sessions.get(sessionID), { agent: message.agent, model: message.model, aborted: false })
      // Parts are ordered by their ids.
      if (text) parts.push({ id: (parts.at(-1)?.id ?? "prt_" + message.id) + "h", sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool !== "bash" && !tool.includes("hearsay_")) return
      const answer = await hook("tool.execute.before", sessionID, { tool_name: tool, tool_input: args })
      if (answer.refusal) throw new Error(answer.refusal)
      // OpenCode keeps using the same object.
      if (answer.args) Object.assign(args, answer.args)
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!result) return
      const input = { command: args?.command ?? args?.patchText, file_path: args?.filePath, path: args?.path }
      const outcome = tool === "bash" ? { output: result.output, exit: result.metadata?.exit } : {}
      const { context } = await hook("tool.execute.after", sessionID, { tool_name: tool, tool_input: input, ...outcome })
      if (!context) return
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: context })
      else result.output += "\n\n" + context
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessions.has(sessionID)) env.OPENCODE_SESSION_ID = sessions.get(sessionID).root
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (!isRoot(id)) return
      const session = sessions.get(id)
      if (type === "session.error") session.aborted = true
      if (type === "session.compacted") await hook(type, id)
      if (type !== "session.idle") return
      const { prompt } = await hook(type, id, { stop_hook_active: Boolean(session.unattended || session.aborted) })
      if (!prompt) return
      const body = { agent: session.agent, model: session.model, parts: [{ type: "text", text: prompt }] }
      await client.session.promptAsync({ path: { id }, body }).catch(() => {})
    },

    dispose: async () => {
      await Promise.all([...started].filter(isRoot).map((id) => hook("dispose", id)))
    },
  }
}
