/**
 * Follows what happens in threads and tells those who wait for it.
 *
 * - Each surface that awaits a turn hears of its end exactly once, across crashes too.
 * - Notifications are the quick path. `settle` reaches the same result from the database and Codex's own history.
 * - All work on one thread runs in that thread's lane, so a turn cannot end before its asker is noted.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { threadOfRequest } from "../codex/approvals.ts"
import type { CodexClient, CodexEvent } from "../codex/CodexClient.ts"
import { isHeldElsewhere, isUnknownThread } from "../codex/errors.ts"
import { answerOf, threadOfNotification, type Turn } from "../codex/protocol.ts"
import { follow, recentTurns, rootOf, unfollow } from "../codex/threads.ts"
import type { Assistant } from "../domain/assistant.ts"
import type { ThreadId, TurnId } from "../domain/ids.ts"
import { type Lanes, logFailure, makeLanes } from "../domain/lanes.ts"
import { isHosted } from "../domain/surface.ts"
import { Approvals } from "./Approvals.ts"
import { Assistants } from "./Assistants.ts"
import { AssistantServers, type Heard } from "./AssistantServers.ts"
import { Audience, type Notice } from "./Audience.ts"
import { AwaitedTurns } from "./AwaitedTurns.ts"
import { CodexAccess } from "./CodexAccess.ts"
import { HostHints } from "./HostSignal.ts"
import { ThreadRegistry } from "./ThreadRegistry.ts"

export class TurnWatcher extends Context.Tag("ally/TurnWatcher")<
  TurnWatcher,
  {
    /** Runs work on a thread while nothing else about that thread is handled. */
    readonly exclusively: Lanes<ThreadId>["run"]
  }
>() {}

// A loaded thread answers sooner, but keeps its MCP servers running.
const KEEP_LOADED_MILLIS = 30 * 60 * 1000

const noticeOf = (turn: Turn): Notice => {
  if (turn.status === "failed") return { _tag: "TurnFailed", reason: turn.error?.message ?? "" }
  return turn.status === "completed" ? { _tag: "Answered", answer: answerOf(turn) } : { _tag: "TurnInterrupted" }
}

/** In Codex's history, a turn whose server died reads as interrupted or is missing. */
const noticeFromHistory = (turn: Turn | undefined): Notice =>
  turn === undefined || turn.status === "interrupted" ? { _tag: "TurnLost" } : noticeOf(turn)

const bearsOnApproval = (event: CodexEvent): boolean => {
  if (event._tag === "Asked") return true
  const { method, params } = event.notification
  return method === "serverRequest/resolved" || (method === "item/started" && params.item.type === "fileChange")
}

type Needs =
  | SqlClient.SqlClient
  | Assistants
  | AssistantServers
  | CodexAccess
  | ThreadRegistry
  | AwaitedTurns
  | Approvals
  | Audience
  | HostHints

export const layer: Layer.Layer<TurnWatcher, never, Needs> = Layer.scoped(
  TurnWatcher,
  Effect.gen(function* () {
    const sql = yield* SqlClient.SqlClient
    const assistants = yield* Assistants
    const servers = yield* AssistantServers
    const access = yield* CodexAccess
    const registry = yield* ThreadRegistry
    const awaited = yield* AwaitedTurns
    const approvals = yield* Approvals
    const audience = yield* Audience
    const lanes = yield* makeLanes<ThreadId>()

    /** A turn's end goes to whoever asked in it and to the owner, not to a surface that only held it for a while. */
    const finish = Effect.fn("TurnWatcher.finish")(function* (id: ThreadId, turn: TurnId, notice: Notice) {
      const thread = yield* registry.find(id)
      if (thread === undefined) return
      const { assistant, handle, owner } = thread
      for (const { surface, messageId } of yield* awaited.take(id, turn)) {
        if (messageId !== null || surface === owner)
          yield* audience.tell({ assistant, surface, handle, messageId, notice })
      }
      yield* registry.update(id, { lastActiveAt: yield* Clock.currentTimeMillis })
    }, sql.withTransaction)

    const settle = Effect.fn("TurnWatcher.settle")(function* (codex: CodexClient, id: ThreadId) {
      const thread = yield* registry.find(id)
      if (thread === undefined) return
      const owed = new Set((yield* awaited.inThread(id)).map(({ turn }) => turn))
      if (owed.size > 0) {
        const turns = yield* follow(codex, thread).pipe(
          Effect.catchIf(isHeldElsewhere, () => Effect.void),
          Effect.zipRight(recentTurns(codex, id, 20)),
          Effect.catchIf(isUnknownThread, () => Effect.succeed([])),
        )
        for (const turnId of owed) {
          const turn = turns.find((each) => each.id === turnId)
          if (turn?.status !== "inProgress") yield* finish(id, turnId, noticeFromHistory(turn))
        }
      }
      const idleFor = (yield* Clock.currentTimeMillis) - thread.lastActiveAt
      const inUse = codex.activeThreads.has(id) || (isHosted(thread.owner) && idleFor < KEEP_LOADED_MILLIS)
      if (inUse || owed.size > 0) return yield* approvals.present(thread)
      approvals.forget(id)
      yield* unfollow(codex, id)
    })

    const handle = Effect.fnUntraced(function* (codex: CodexClient, id: ThreadId, event: CodexEvent) {
      const thread = yield* registry.find(id)
      if (thread === undefined) return
      if (event._tag === "Asked") {
        approvals.opened(codex, thread, event.request)
        return yield* approvals.present(thread)
      }
      const { method, params } = event.notification
      switch (method) {
        case "serverRequest/resolved":
          approvals.resolved(codex, params.requestId)
          return yield* approvals.present(thread)
        case "turn/started":
          if (!isHosted(thread.owner)) return
          return yield* awaited.add({ thread: id, turn: params.turn.id, surface: thread.owner, messageId: null })
        case "turn/completed":
          yield* finish(id, params.turn.id, noticeOf(params.turn))
          return isHosted(thread.owner) ? undefined : yield* settle(codex, id)
        case "thread/name/updated":
          return yield* registry.update(id, { codexTitle: params.threadName ?? undefined })
        case "item/started":
          return params.item.type === "fileChange"
            ? approvals.proposed(id, params.item.id, params.item.changes)
            : undefined
        case "thread/status/changed":
          // A turn in the terminal is followed too, so that a takeover in its middle misses nothing.
          return codex.activeThreads.has(id) ? yield* follow(codex, thread) : undefined
      }
    })

    const dispatch = Effect.fnUntraced(function* ({ codex, event }: Heard) {
      const named = event._tag === "Asked" ? threadOfRequest(event.request) : threadOfNotification(event.notification)
      if (named === undefined) return
      // A subagent's requests are for the owner of the thread that it works for.
      const id = bearsOnApproval(event) && !codex.followed.has(named) ? yield* rootOf(codex, named) : named
      yield* lanes.submit(id, handle(codex, id, event))
    })

    const settleAssistant = Effect.fnUntraced(function* (assistant: Assistant) {
      const owed = (yield* awaited.inAssistant(assistant.name)).map(({ thread }) => thread)
      const codex = owed.length > 0 ? yield* access.client(assistant) : servers.current(assistant.name)
      if (codex === undefined) return
      for (const id of new Set([...owed, ...codex.followed])) yield* lanes.submit(id, settle(codex, id))
    })

    yield* servers.heard.take.pipe(
      Effect.flatMap((heard) => logFailure(dispatch(heard))),
      Effect.forever,
      Effect.forkScoped,
    )
    yield* (yield* HostHints).onHint(
      Effect.flatMap(
        assistants.list,
        Effect.forEach((assistant) => logFailure(settleAssistant(assistant)), { concurrency: "unbounded" }),
      ),
    )
    return { exclusively: lanes.run }
  }),
)
