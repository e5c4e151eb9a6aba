import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import manifest from "../../package.json" with { type: "json" }
import type { ThreadId } from "../domain/ids.ts"
import { type CodexError, CodexRefused, CodexUnreachable } from "./errors.ts"
import * as Protocol from "./protocol.ts"
import { openSocket } from "./socket.ts"

/** Codex asks its clients something and holds the turn until one of them answers. */
export interface ServerRequest {
  readonly id: Protocol.RequestId
  readonly method: string
  readonly params: unknown
}

export type CodexEvent =
  | { readonly _tag: "Notified"; readonly notification: Protocol.Notification }
  | { readonly _tag: "Asked"; readonly request: ServerRequest }

export type Reply = { readonly result: object } | { readonly error: { code: number; message: string } }

/** One connection to an app-server. */
export interface CodexClient {
  readonly request: <M extends Protocol.Method>(
    method: M,
    params: object,
  ) => Effect.Effect<Protocol.Results[M], CodexError>
  readonly respond: (id: Protocol.RequestId, reply: Reply) => Effect.Effect<void>
  /** Threads that are in a turn on this server, whoever began it. */
  readonly activeThreads: ReadonlySet<ThreadId>
  /** Threads that this connection follows, and so keeps loaded. */
  readonly followed: Set<ThreadId>
  /** The turn that this connection last began in each thread. Its end is sure to be notified here. */
  readonly begunTurns: Map<ThreadId, string>
  /**
   * A second connection, on which the threads that it follows stream their messages. Codex spends as much on each copy
   * of a stream as on the first, which would slow a terminal for a text that nobody else reads.
   */
  readonly textFeed: CodexClient | undefined
  readonly isOpen: () => boolean
  /** Completes when the connection is gone. */
  readonly closed: Effect.Effect<void>
}

export interface ConnectOptions {
  readonly purpose?: keyof typeof Protocol.unwantedNotifications
  readonly onEvent?: (event: CodexEvent, client: CodexClient) => void
  readonly textFeed?: CodexClient
}

// Long enough for a thread whose MCP servers start slowly.
const REQUEST_TIMEOUT = "2 minutes"

const decodeFrame = Schema.decodeUnknownOption(Schema.parseJson(Protocol.Frame))
const decodeNotification = Schema.decodeUnknownOption(Protocol.Notification)
const results: { readonly [M in Protocol.Method]: Schema.Schema<Protocol.Results[M], Protocol.Encoded[M]> } =
  Protocol.results

export const connect: (
  socketPath: string,
  options?: ConnectOptions,
) => Effect.Effect<CodexClient, CodexError, Scope.Scope> = Effect.fn("CodexClient.connect")(function* (
  socketPath: string,
  { purpose = "control", onEvent, textFeed }: ConnectOptions = {},
) {
  const socket = yield* openSocket(socketPath)
  const closed = yield* Deferred.make<void>()
  const waiting = new Map<Protocol.RequestId, (reply: Protocol.Frame | undefined) => void>()
  const activeThreads = new Set<ThreadId>()
  // Codex writes titles in threads of its own, which are nobody's turns.
  const titleThreads = new Set<ThreadId>()
  let lastId = 0

  const request: CodexClient["request"] = (method, params) =>
    Effect.async<unknown, CodexError>((resume) => {
      const gone = (): void => resume(new CodexUnreachable({ reason: "the app-server went away" }))
      if (socket.readyState !== socket.OPEN) return gone()
      const id = ++lastId
      waiting.set(id, (reply) => {
        waiting.delete(id)
        if (reply === undefined) gone()
        else if (reply.error) resume(new CodexRefused({ method, reason: reply.error.message }))
        else resume(Effect.succeed(reply.result))
      })
      socket.send(JSON.stringify({ id, method, params }))
      return Effect.sync(() => waiting.delete(id))
    }).pipe(
      Effect.flatMap(Schema.decodeUnknown(results[method])),
      Effect.catchTag("ParseError", () => new CodexRefused({ method, reason: "its answer has an unknown shape" })),
      Effect.timeoutFail({
        duration: REQUEST_TIMEOUT,
        onTimeout: () => new CodexUnreachable({ reason: `no answer to ${method}` }),
      }),
    )

  const client: CodexClient = {
    request,
    respond: (id, reply) => Effect.sync(() => socket.send(JSON.stringify({ id, ...reply }))),
    activeThreads,
    followed: new Set(),
    begunTurns: new Map(),
    textFeed,
    isOpen: () => socket.readyState === socket.OPEN,
    closed: Deferred.await(closed),
  }

  const notified = (notification: Protocol.Notification): void => {
    if (notification.method === "thread/started" && notification.params.thread.ephemeral) {
      titleThreads.add(notification.params.thread.id)
    } else if (notification.method === "thread/status/changed") {
      const { threadId, status } = notification.params
      if (status.type === "active" && !titleThreads.has(threadId)) activeThreads.add(threadId)
      else activeThreads.delete(threadId)
      if (status.type === "notLoaded") titleThreads.delete(threadId)
    }
    onEvent?.({ _tag: "Notified", notification }, client)
  }

  socket.on("message", (data) => {
    const frame = Option.getOrUndefined(decodeFrame(data.toString()))
    if (frame === undefined) return
    const { id, method, params } = frame
    if (method === undefined) waiting.get(id ?? "")?.(frame)
    else if (id !== undefined) onEvent?.({ _tag: "Asked", request: { id, method, params } }, client)
    else if (Protocol.notificationMethods.has(method)) Option.map(decodeNotification(frame), notified)
  })
  socket.once("close", () => {
    activeThreads.clear()
    for (const settle of waiting.values()) settle(undefined)
    Deferred.unsafeDone(closed, Exit.void)
  })
  socket.resume()

  yield* request("initialize", {
    clientInfo: { name: "ally", title: "Ally", version: manifest.version },
    capabilities: { experimentalApi: false, optOutNotificationMethods: Protocol.unwantedNotifications[purpose] },
  })
  socket.send(JSON.stringify({ method: "initialized" }))
  return client
})
