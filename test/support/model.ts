// A scripted model on loopback that speaks enough of the Responses API for the real Codex.
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { createServer, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { createWatch, matches, type Pattern } from "./eventually.ts"

interface InputItem {
  type?: string
  role?: string
  content?: Array<{ text?: string }>
  output?: unknown
}

interface RequestBody {
  input: Array<InputItem>
  /** The id of the thread. */
  prompt_cache_key: string
  text?: { format?: unknown }
}

/** One request, that is, all the history the model was given for one step of a turn. */
export interface ModelRequest {
  /** The latest thing a person wrote. */
  prompt: string
  /** What people wrote, oldest first, without the context that Codex adds in their name. */
  userTexts: Array<string>
  assistantTexts: Array<string>
  /** What the tool called for this prompt gave back, once it has run or been declined. */
  toolOutput: string | undefined
  body: RequestBody
}

/** `more` is the rest of an answer, which stays half written until then. `pieces` are streamed one by one. */
type Reply =
  | { text: string; partial?: string; more?: Promise<string> }
  | { pieces: Array<string> }
  | { tool: string; namespace?: string; args: object }
  | { error: string }
type Script = (request: ModelRequest) => Reply | Promise<Reply>

const CODEX_CONTEXT = /^(<([a-z_]+)[ >][^]*<\/\2>\s*$|# AGENTS\.md instructions)/

const textsOf = (item: InputItem, role: string) =>
  item.role === role
    ? (item.content ?? []).flatMap(({ text }) =>
        text === undefined || (role === "user" && CODEX_CONTEXT.test(text)) ? [] : [text],
      )
    : []

function toRequest(body: RequestBody): ModelRequest {
  const userTexts = body.input.flatMap((item) => textsOf(item, "user"))
  const sincePrompt = body.input.slice(body.input.findLastIndex((item) => textsOf(item, "user").length > 0))
  const output = sincePrompt.findLast((item) => item.type === "function_call_output")?.output
  return {
    prompt: userTexts.at(-1) ?? "",
    userTexts,
    assistantTexts: body.input.flatMap((item) => textsOf(item, "assistant")),
    toolOutput: output === undefined || typeof output === "string" ? output : JSON.stringify(output),
    body,
  }
}

async function send(response: ServerResponse, reply: Reply) {
  if ("error" in reply) {
    response.writeHead(400, { "content-type": "application/json" })
    response.end(JSON.stringify({ error: { message: reply.error, type: "invalid_request_error" } }))
    return
  }
  const id = randomUUID()
  const emit = (type: string, data: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`)
  response.writeHead(200, { "content-type": "text/event-stream" })
  emit("response.created", { response: { id } })
  if ("tool" in reply) {
    const item = {
      type: "function_call",
      call_id: id,
      namespace: reply.namespace,
      name: reply.tool,
      arguments: JSON.stringify(reply.args),
    }
    emit("response.output_item.done", { item })
  } else {
    const item = { type: "message", role: "assistant", id: `msg_${id}`, phase: "final_answer", content: [] }
    if ("partial" in reply && reply.partial !== undefined) {
      const content = [{ type: "output_text", text: reply.partial }]
      emit("response.output_item.done", { item: { ...item, id: `part_${id}`, phase: "partial_answer", content } })
    }
    emit("response.output_item.added", { item })
    const pieces = "pieces" in reply ? reply.pieces : [reply.text]
    for (const delta of pieces) emit("response.output_text.delta", { delta })
    const more = ("more" in reply && (await reply.more)) || ""
    if (more !== "") emit("response.output_text.delta", { delta: more })
    const content = [{ type: "output_text", text: pieces.join("") + more }]
    emit("response.output_item.done", { item: { ...item, content } })
  }
  emit("response.completed", { response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } })
  response.end()
}

const echo = ({ prompt }: ModelRequest) => ({ text: `echo: ${prompt}` })

export type Model = Awaited<ReturnType<typeof startModel>>

/** Answers `echo: <prompt>` unless scripted. A string matches any prompt that contains it; the latest script wins. */
export async function startModel() {
  const requests: Array<ModelRequest> = []
  const titleRequests: Array<ModelRequest> = []
  const scripts: Array<{ prompt: Pattern; script: Script }> = []
  const watch = createWatch()
  let title = "Scripted thread"

  const replyTo = (request: ModelRequest) => {
    if (request.body.text?.format) {
      titleRequests.push(request)
      return { text: JSON.stringify({ title }) }
    }
    requests.push(request)
    watch.changed()
    return (scripts.findLast(({ prompt }) => matches(request.prompt, prompt))?.script ?? echo)(request)
  }

  const server = createServer(async (incoming, response) => {
    if (incoming.method !== "POST" || incoming.url !== "/v1/responses") return void response.writeHead(404).end()
    // A Codex that is killed mid-request leaves half a body.
    const body = await json(incoming).catch(() => undefined)
    if (body !== undefined) await send(response, await replyTo(toRequest(body as RequestBody)))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")

  const script = (prompt: Pattern, script: Script) => void scripts.push({ prompt, script })
  const callTool = (prompt: Pattern, tool: string, args: object) =>
    script(prompt, (request) => (request.toolOutput === undefined ? { tool, args } : echo(request)))
  const prompts = () => requests.filter(({ toolOutput }) => toolOutput === undefined).map(({ prompt }) => prompt)
  const waitForRequest = (prompt: Pattern, accept: (request: ModelRequest) => boolean) =>
    watch.until(
      () => requests.findLast((request) => matches(request.prompt, prompt) && accept(request)),
      () => `The model got no such request for ${prompt}. Its prompts were ${JSON.stringify(prompts())}`,
    )

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    /** Every request but those for titles, oldest first. */
    requests,
    titleRequests,
    /** Each prompt, once for every time it reached the model. */
    prompts,
    /** The latest request for a prompt, waiting for one if there is none yet. */
    request: (prompt: Pattern) => waitForRequest(prompt, () => true),
    /** What came of the command, change or question scripted for a prompt, once the model is told. */
    toolOutput: async (prompt: Pattern) =>
      (await waitForRequest(prompt, ({ toolOutput }) => toolOutput !== undefined)).toolOutput ?? "",

    script,
    setTitle: (text: string) => void (title = text),
    answer: (prompt: Pattern, text: string) => script(prompt, () => ({ text })),
    fail: (prompt: Pattern, error = "scripted failure") => script(prompt, () => ({ error })),
    /** Keeps the turn running until `release`. Await `request(prompt)` to know that it has begun. */
    hold(prompt: Pattern) {
      let release!: (text?: string) => void
      const released = new Promise<string | undefined>((resolve) => (release = resolve))
      script(prompt, async (request) => ({ text: (await released) ?? echo(request).text }))
      return { release }
    },
    /** Keeps the turn busy until another prompt has joined it, which a terminal shows before Codex has it. */
    workUntilSteered: (prompt: Pattern) => script(prompt, () => sleep(100, { tool: "keep_busy", args: {} })),
    /** Asks leave to run a command, then echoes. */
    askToRun: (prompt: Pattern, cmd: string, justification = "The script needs it") =>
      callTool(prompt, "exec_command", { cmd, login: false, sandbox_permissions: "require_escalated", justification }),
    /** Asks leave to add a file, which a read-only sandbox does not allow unasked, then echoes. */
    askToWrite: (prompt: Pattern, path: string, content: string) =>
      callTool(prompt, "exec_command", {
        cmd: `apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${path}\n${content.replace(/^/gm, "+")}\n*** End Patch\nPATCH`,
      }),
    /** Asks the user a question with the id `choice`, then echoes. */
    askQuestion: (prompt: Pattern, question: string, labels = ["Yes", "No"]) =>
      callTool(prompt, "request_user_input", {
        questions: [
          { id: "choice", header: "Choice", question, options: labels.map((label) => ({ label, description: label })) },
        ],
      }),

    async close() {
      server.close()
      server.closeAllConnections()
      await once(server, "close")
    },
  }
}
