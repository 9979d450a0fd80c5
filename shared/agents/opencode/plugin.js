// vord's plugin for OpenCode. It passes events on to vord-hook, with the field names of the hooks
// that other agents have, and applies the replies. Outside vord-wrap it does nothing.
import { spawn } from "node:child_process"
import { randomBytes } from "node:crypto"

// vord-hook ends by itself after 0.9 s.
const TIMEOUT_MS = 2000
const BOXES = /^(permission|question)\.(asked|replied|rejected)$/

/** Resolves to the hook's reply, or to nothing. It never rejects. */
const runHook = (payload) =>
  new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, killSignal: "SIGKILL" }
    const hook = spawn(process.env.VORD_HOOK, [], options)
    const chunks = []
    hook.on("error", () => resolve(""))
    hook.on("close", () => resolve(Buffer.concat(chunks).toString()))
    hook.stdout.on("data", (chunk) => chunks.push(chunk))
    hook.stdin.on("error", () => {})
    hook.stdin.end(JSON.stringify(payload))
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput)
    .catch(() => undefined)

/** What a `permission` setting does with any shell command. The last entry that fits decides. */
const shellAction = (permission) => {
  const entries = typeof permission === "string" ? [["*", permission]] : Object.entries(permission ?? {})
  const fitting = entries.filter(([tool]) => tool === "*" || tool === "bash")
  return fitting.map(([, rule]) => (typeof rule === "string" ? rule : rule?.["*"])).findLast(Boolean)
}

/** The config of this launch without this plugin, which could hold up an OpenCode that a tool starts. */
const inheritedConfig = () => {
  try {
    const config = JSON.parse(process.env.OPENCODE_CONFIG_CONTENT)
    config.plugin = config.plugin.filter((plugin) => !String(plugin).endsWith("/opencode/vord.js"))
    return { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) }
  } catch {
    return {}
  }
}

export const Vord = async ({ client, directory }) => {
  if (!process.env.VORD_HOOK) return {}
  const parents = new Map()
  // The last value of each thing that OpenCode tells again and again.
  const told = new Map()
  const windows = new Map()
  const calls = new Map()
  let queue = Promise.resolve()

  const isNews = (key, value) => told.get(key) !== value && Boolean(told.set(key, value))

  // A subagent has a session of its own. No event tells the parent of a session that was resumed.
  const rootOf = async (id) => {
    if (!parents.has(id)) {
      const session = await client.session.get({ path: { id } }).catch(() => undefined)
      parents.set(id, session?.data?.parentID)
    }
    return parents.get(id) ? rootOf(parents.get(id)) : id
  }

  // One hook runs at a time, which keeps the events in order.
  const post = (name, id, fields) => {
    const send = async () => {
      const root = id && (await rootOf(id))
      const agent_id = root === id ? undefined : id
      return runHook({ hook_event_name: name, session_id: root, agent_id, cwd: directory, ...fields })
    }
    queue = queue.then(send).catch(() => undefined)
    return queue
  }

  const endCall = (name, id, tool_use_id, fields) => {
    const call = calls.get(tool_use_id)
    calls.delete(tool_use_id)
    return call && post(name, id, { ...call, ...fields })
  }

  const onEvent = ({ type, properties }) => {
    const { sessionID: id, info, part, status, error } = properties
    if (type === "session.created" || type === "session.updated") {
      parents.set(info.id, info.parentID)
      if (isNews(`title ${info.id}`, info.title)) post("session.titled", info.id, { title: info.title })
    } else if (type === "session.status") {
      if (isNews(`status ${id}`, JSON.stringify(status))) post(type, id, { status })
    } else if (type === "session.error" && id) {
      post(type, id, { error: error?.name, message: error?.data?.message })
    } else if (type === "session.compacted") {
      post(type, id, {})
    } else if (BOXES.test(type)) {
      post(type, id, { request: properties, ...calls.get(properties.tool?.callID) })
    } else if (type === "message.updated" && info.role === "assistant") {
      if (info.summary) told.set(`summary ${info.id}`, true)
      const { input = 0, output = 0, reasoning = 0, cache } = info.tokens ?? {}
      const tokens = input + output + reasoning + (cache?.read ?? 0) + (cache?.write ?? 0)
      if (tokens && isNews(`tokens ${info.sessionID}`, tokens)) {
        const window = windows.get(`${info.providerID}/${info.modelID}`)
        post("session.measured", info.sessionID, { tokens, window })
      }
    } else if (type === "message.part.updated" && part.state?.status === "error") {
      endCall("PostToolUseFailure", part.sessionID, part.callID)
    }
  }

  return {
    event: async ({ event }) => onEvent(event),
    dispose: async () => void (await queue),
    config: async ({ permission, agent }) => {
      const agents = Object.entries(agent ?? {}).map(([name, own]) => ({ name, shell: shellAction(own?.permission) }))
      post("config.loaded", undefined, { shell: shellAction(permission), agents })
    },
    "shell.env": async (_, { env }) => void Object.assign(env, { ...inheritedConfig(), ...env }),
    "chat.params": async ({ model }) => {
      windows.set(`${model.providerID}/${model.id}`, model.limit?.context)
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const own = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      // Other plugins post notices this way, which no model reads.
      if (parts.every((part) => part.ignored)) return
      const prompt = own.length ? own.map((part) => part.text).join("\n") : undefined
      const reply = await post("UserPromptSubmit", sessionID, { prompt, model: message.model?.modelID })
      if (!reply?.additionalContext) return
      // Parts are sorted by their ids. A synthetic one reaches the model, and is not shown.
      const id = parts.at(-1).id + randomBytes(2).toString("hex")
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text: reply.additionalContext })
    },
    "experimental.text.complete": async ({ sessionID, messageID }, { text }) => {
      if (!told.has(`summary ${messageID}`)) post("session.said", sessionID, { text })
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args }
      const reply = await post("PreToolUse", sessionID, call)
      if (reply?.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
      calls.set(callID, call)
    },
    "tool.execute.after": async ({ sessionID, callID }, result) => {
      // The result of an MCP tool has another form.
      const is_heard = typeof result?.output === "string"
      const reply = await endCall("PostToolUse", sessionID, callID, { is_heard })
      if (is_heard && reply?.additionalContext) result.output += `\n\n${reply.additionalContext}`
    },
  }
}
