/** Stands between terminal UIs and an app-server, and lets a terminal write only where it may. Traffic is never logged. */
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Mailbox from "effect/Mailbox"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { createServer, type IncomingMessage } from "node:http"
import type { Duplex } from "node:stream"
import { type RawData, type WebSocket, WebSocketServer } from "ws"
import { ThreadId } from "../domain/ids.ts"
import { logFailure } from "../domain/logFailure.ts"
import { threadOfRequest } from "./approvals.ts"
import type { CodexUnreachable } from "./errors.ts"
import { listenAt, type SocketUnavailable } from "./listen.ts"
import { Frame, MAX_FRAME_BYTES, REFUSED, RequestId, shellPathConfig, textOf, UserInput } from "./protocol.ts"
import { isStreamedOutput, threadsWrittenBy } from "./relayRules.ts"
import { openSocket } from "./socket.ts"

/** What the relay has to ask about a thread. */
export interface WriteGate {
  /** Nothing when the terminal may write, else the words to show it. */
  readonly refusal: (thread: ThreadId) => Effect.Effect<string | undefined>
  /** The `PATH` of the terminal that last opened the thread. */
  readonly shellPath: (thread: ThreadId) => Effect.Effect<string | null>
  /** The terminal has sent a prompt. */
  readonly prompted: (thread: ThreadId, text: string) => Effect.Effect<void>
}

export interface Relay {
  /** Moves each open dialog to or from the terminals after a change of owner. */
  readonly reviewOwners: Effect.Effect<void>
  readonly hasTerminals: () => boolean
}

type Step = { readonly from: "terminal" | "server"; readonly frame: string } | { readonly from: "owners" }

interface OpenRequest {
  /** Absent when Codex asks about the account, which any terminal may answer. */
  readonly thread: ThreadId | undefined
  readonly frame: string
  shown: boolean
}

// Half a frame of a screen at 120 Hz.
const GATHER_MILLIS = 4

const decodeFrame = Schema.decodeUnknownOption(Schema.parseJson(Frame))
const decodePrompt = Schema.decodeUnknownOption(Schema.Struct({ threadId: ThreadId, input: Schema.Array(UserInput) }))
const decodeResolved = Schema.decodeUnknownOption(Schema.Struct({ requestId: RequestId }))

/** Carries one terminal's connection, in order, until either end closes. */
const carry = Effect.fn("Relay.carry")(function* (
  terminal: WebSocket,
  server: WebSocket,
  gate: WriteGate,
  steps: Mailbox.Mailbox<Step>,
  terminalSocket: Duplex,
) {
  const requests = new Map<RequestId, OpenRequest>()
  let queuedFromServer = 0

  const mayAnswer = ({ thread }: OpenRequest): Effect.Effect<boolean> =>
    thread === undefined ? Effect.succeed(true) : Effect.map(gate.refusal(thread), Predicate.isUndefined)

  // A terminal that is shown a request it may not answer would still print that it approved.
  const review = Effect.fnUntraced(function* (requestId: RequestId, request: OpenRequest) {
    if ((yield* mayAnswer(request)) === request.shown) return
    request.shown = !request.shown
    const resolved = { method: "serverRequest/resolved", params: { threadId: request.thread, requestId } }
    terminal.send(request.shown ? request.frame : JSON.stringify(resolved))
  })

  const fromServer = Effect.fnUntraced(function* (text: string) {
    const { id, method, params } = Option.getOrElse(decodeFrame(text), (): Frame => ({}))
    if (method === "serverRequest/resolved") Option.map(decodeResolved(params), (_) => requests.delete(_.requestId))
    if (id === undefined || method === undefined) return terminal.send(text)
    const request = { thread: threadOfRequest({ id, method, params }), frame: text, shown: false }
    requests.set(id, request)
    yield* review(id, request)
  })

  const withShellPath = Effect.fnUntraced(function* (frame: Frame) {
    const { params } = frame
    if (!Predicate.isRecord(params) || !Predicate.isString(params.threadId)) return frame
    const config = shellPathConfig(yield* gate.shellPath(ThreadId.make(params.threadId)))
    return {
      ...frame,
      params: { ...params, config: { ...config, ...(Predicate.isRecord(params.config) && params.config) } },
    }
  })

  const fromTerminal = Effect.fnUntraced(function* (text: string) {
    const frame = Option.getOrUndefined(decodeFrame(text))
    if (frame === undefined) return
    const { id, method, params } = frame
    if (method === undefined) {
      const request = requests.get(id ?? "")
      if (request !== undefined && (yield* mayAnswer(request))) server.send(text)
      return
    }
    for (const thread of threadsWrittenBy(method, params)) {
      const message = yield* gate.refusal(thread)
      if (message === undefined) continue
      if (id !== undefined) terminal.send(JSON.stringify({ id, error: { code: REFUSED, message } }))
      return
    }
    server.send(method === "thread/resume" ? JSON.stringify(yield* withShellPath(frame)) : text)
    const prompt = method.startsWith("turn/") ? Option.getOrUndefined(decodePrompt(params)) : undefined
    if (prompt !== undefined) yield* gate.prompted(prompt.threadId, textOf(prompt.input))
  })

  terminal.on("message", (data) => steps.unsafeOffer({ from: "terminal", frame: data.toString() }))
  server.on("message", (data: RawData) => {
    if (queuedFromServer === 0 && Buffer.isBuffer(data) && isStreamedOutput(data)) {
      // A burst leaves in one write, so that the terminal is not woken for each piece.
      if (terminalSocket.writableCorked === 0) {
        terminalSocket.cork()
        setTimeout(() => terminalSocket.uncork(), GATHER_MILLIS)
      }
      return terminal.send(data, { binary: false })
    }
    queuedFromServer++
    steps.unsafeOffer({ from: "server", frame: data.toString() })
  })
  for (const socket of [terminal, server]) socket.once("close", () => steps.unsafeDone(Exit.void))
  terminal.on("error", () => terminal.terminate())
  terminal.resume()
  server.resume()

  while (true) {
    const [batch, ended] = yield* steps.takeAll
    for (const step of batch) {
      if (step.from === "owners") for (const [id, request] of requests) yield* review(id, request)
      else if (step.from === "terminal") yield* fromTerminal(step.frame)
      else {
        yield* fromServer(step.frame)
        queuedFromServer--
      }
    }
    if (ended) return
  }
})

/** Listens at `path` for the life of the scope. `serverPath` starts the app-server if need be and says where it is. */
export const startRelay = (
  path: string,
  serverPath: Effect.Effect<string, CodexUnreachable>,
  gate: WriteGate,
): Effect.Effect<Relay, SocketUnavailable, Scope.Scope> =>
  Effect.gen(function* () {
    const upgrades = new WebSocketServer({ noServer: true, perMessageDeflate: false, maxPayload: MAX_FRAME_BYTES })
    const connections = new Set<Mailbox.Mailbox<Step>>()

    const accept = Effect.fnUntraced(
      function* (request: IncomingMessage, socket: Duplex, head: Buffer) {
        const server = yield* Effect.flatMap(serverPath, openSocket)
        const terminal = yield* Effect.acquireRelease(
          Effect.async<WebSocket>((resume) => {
            socket.once("close", () => resume(Effect.interrupt))
            if (socket.destroyed) resume(Effect.interrupt)
            upgrades.handleUpgrade(request, socket, head, (accepted) => {
              accepted.pause()
              resume(Effect.succeed(accepted))
            })
          }),
          (accepted) => Effect.sync(() => accepted.terminate()),
        )
        const steps = yield* Mailbox.make<Step>()
        connections.add(steps)
        yield* Effect.ensuring(
          carry(terminal, server, gate, steps, socket),
          Effect.sync(() => connections.delete(steps)),
        )
      },
      Effect.scoped,
      (accepting, _, socket) =>
        Effect.catchAll(accepting, ({ reason }) =>
          Effect.sync(() => void socket.end(`HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\n${reason}`)),
        ),
    )

    const listener = createServer((_, response) => response.writeHead(426).end())
    yield* listenAt(listener, path)
    const run = yield* FiberSet.makeRuntime()
    listener.on("upgrade", (request, socket, head) => {
      socket.on("error", () => socket.destroy())
      run(logFailure(accept(request, socket, head)))
    })
    return {
      reviewOwners: Effect.sync(() => connections.forEach((steps) => steps.unsafeOffer({ from: "owners" }))),
      hasTerminals: () => connections.size > 0,
    }
  })
