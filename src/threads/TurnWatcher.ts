/**
 * Follows what happens in threads and tells those who wait for it.
 *
 * - Each surface that awaits a turn hears of its end exactly once, across crashes too.
 * - Notifications are the quick path. `settle` reaches the same result from the database and Codex's own history.
 * - All work on one thread runs in that thread's lane, so a turn cannot end before its asker is noted.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { declineReply, threadOfRequest } from "../codex/approvals.ts"
import type { CodexClient, CodexEvent } from "../codex/CodexClient.ts"
import { type Notification, threadOfNotification, type Turn } from "../codex/protocol.ts"
import { answerOf, failureOf, isPartialAnswer } from "../codex/turnText.ts"
import {
  follow,
  followText,
  recentTurns,
  rootOf,
  turnsSinceCrash,
  unfollow,
  withWholeAnswer,
} from "../codex/threads.ts"
import type { Assistant } from "../domain/assistant.ts"
import type { ThreadId, TurnId } from "../domain/ids.ts"
import { type Lanes, makeLanes } from "../domain/lanes.ts"
import { logFailure } from "../domain/logFailure.ts"
import { isHosted } from "../domain/surface.ts"
import { Approvals } from "./Approvals.ts"
import { Assistants } from "./Assistants.ts"
import { AssistantServers, type Heard } from "./AssistantServers.ts"
import { Audience, type Notice } from "./Audience.ts"
import { type AwaitedTurn, AwaitedTurns } from "./AwaitedTurns.ts"
import { CodexAccess } from "./CodexAccess.ts"
import { HostHints } from "./HostSignal.ts"
import { LiveTurns } from "./LiveTurns.ts"
import { type ManagedThread, ThreadRegistry } from "./ThreadRegistry.ts"
import { Watches } from "./Watches.ts"

export class TurnWatcher extends Context.Tag("ally/TurnWatcher")<
  TurnWatcher,
  {
    /** Runs work on a thread while nothing else about that thread is handled. */
    readonly exclusively: Lanes<ThreadId>["run"]
    /** `LiveTurns` has the text of a terminal's turns only while someone spectates, which lasts as long as the scope. */
    readonly spectate: (thread: ManagedThread) => Effect.Effect<void, never, Scope.Scope>
  }
>() {}

// A loaded thread answers sooner, but keeps its MCP servers running.
const KEEP_LOADED_MILLIS = 30 * 60 * 1000

const noticeOf = (turn: Turn): Notice => {
  if (turn.status === "failed") return { _tag: "TurnFailed", reason: failureOf(turn) }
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

const isOnlyForShow = ({ method, params }: Notification): boolean =>
  method === "item/started" && params.item.type !== "fileChange" && !isPartialAnswer(params.item)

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
  | LiveTurns
  | Watches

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
    const [live, watches] = yield* Effect.all([LiveTurns, Watches])
    const lanes = yield* makeLanes<ThreadId>()
    const inTurn = new Set<ThreadId>()
    const spectators = new Set<{ readonly of: ThreadId }>()

    const followTextIfRead = (codex: CodexClient, thread: ManagedThread): Effect.Effect<void> =>
      Effect.when(
        followText(codex, thread),
        () => isHosted(thread.owner) || [...spectators].some(({ of }) => of === thread.id),
      )

    /** A turn's end goes to whoever asked in it and to the owner, not to a surface that only held it for a while. */
    const finish = Effect.fn("TurnWatcher.finish")(function* (id: ThreadId, turn: TurnId, notice: Notice) {
      const thread = yield* registry.find(id)
      if (thread === undefined) return
      const { assistant, handle, owner } = thread
      if (notice._tag === "TurnLost") yield* approvals.dropDead
      for (const { surface, messageId } of yield* awaited.take(id, turn)) {
        if (messageId !== null || surface === owner)
          yield* audience.tell({ assistant, surface, handle, turn, messageId, notice })
      }
      yield* registry.update(id, { lastActiveAt: yield* Clock.currentTimeMillis })
    }, sql.withTransaction)

    const working = ({ id, assistant, handle }: ManagedThread, waiter: AwaitedTurn): Effect.Effect<void, SqlError> =>
      audience.tell({ ...waiter, assistant, handle, notice: { _tag: "Working", thread: id } })

    /** From history, since a quick turn in the terminal is over before the host follows its thread. */
    const announceEnd = Effect.fnUntraced(function* (codex: CodexClient, thread: ManagedThread) {
      if (!(yield* watches.isWatched(thread))) return
      let turns = yield* recentTurns(codex, thread.id, 2)
      // The status can be a moment ahead of the history, and a next turn may have begun.
      if (turns[0]?.status === "inProgress" && !codex.activeThreads.has(thread.id)) {
        turns = yield* Effect.delay(recentTurns(codex, thread.id, 2), "500 millis")
      }
      const last = turns.find(({ status }) => status !== "inProgress")
      if (last === undefined || last.status === "inProgress") return
      yield* watches.announce(thread, last.id, last.status, answerOf(yield* withWholeAnswer(codex, thread.id, last)))
    })

    const settle = Effect.fn("TurnWatcher.settle")(function* (codex: CodexClient, id: ThreadId) {
      const thread = yield* registry.find(id)
      if (thread === undefined) return
      const waiters = yield* awaited.inThread(id)
      const owed = new Set(waiters.map(({ turn }) => turn))
      if (owed.size > 0) {
        const turns = yield* turnsSinceCrash(codex, thread, 20)
        for (const turnId of owed) {
          const turn = turns.find((each) => each.id === turnId)
          // For a moment after it begins, a turn reads in the history just like one that died.
          if (codex.begunTurns.get(id) === turnId && noticeFromHistory(turn)._tag === "TurnLost") continue
          if (turn?.status !== "inProgress")
            yield* finish(id, turnId, noticeFromHistory(turn && (yield* withWholeAnswer(codex, id, turn))))
          // A surface that has taken the thread over in mid-turn hears of the turn here.
          else
            yield* Effect.forEach(
              waiters.filter((each) => each.turn === turnId && each.surface === thread.owner),
              (each) => working(thread, each),
            )
        }
      }
      yield* codex.activeThreads.has(id) ? followTextIfRead(codex, thread) : live.forget(id)
      const idleFor = (yield* Clock.currentTimeMillis) - thread.lastActiveAt
      const inUse = codex.activeThreads.has(id) || (isHosted(thread.owner) && idleFor < KEEP_LOADED_MILLIS)
      if (inUse || owed.size > 0) return yield* approvals.present(thread)
      yield* approvals.forget(id)
      yield* unfollow(codex, id)
    })

    /** The turn in each thread that last gave a piece of its answer early. */
    const answeredInPieces = new Map<ThreadId, string>()
    const ended = (codex: CodexClient, id: ThreadId, turn: Turn): Effect.Effect<Turn> =>
      answeredInPieces.get(id) === turn.id && answeredInPieces.delete(id)
        ? withWholeAnswer(codex, id, turn)
        : Effect.succeed(turn)

    const handle = Effect.fnUntraced(function* (codex: CodexClient, id: ThreadId, event: CodexEvent) {
      const thread = yield* registry.find(id)
      if (thread === undefined) return
      if (event._tag === "Asked") {
        const isNew = approvals.opened(codex, thread, event.request)
        yield* approvals.present(thread)
        // What was declined at once waits for nobody.
        return isNew && approvals.waitsIn(id) ? yield* watches.announce(thread, null, "waiting", "") : undefined
      }
      const { method, params } = event.notification
      switch (method) {
        case "serverRequest/resolved":
          yield* approvals.resolved(codex, params.requestId)
          return yield* approvals.present(thread)
        case "turn/started":
          if (!isHosted(thread.owner)) return
          return yield* awaited.add({ thread: id, turn: params.turn.id, surface: thread.owner, messageId: null })
        case "turn/completed":
          yield* finish(id, params.turn.id, noticeOf(yield* ended(codex, id, params.turn)))
          return isHosted(thread.owner) ? undefined : yield* settle(codex, id)
        case "thread/name/updated":
          return yield* registry.update(id, { codexTitle: params.threadName ?? undefined })
        case "item/started":
          if (isPartialAnswer(params.item)) answeredInPieces.set(id, params.turnId)
          return params.item.type === "fileChange"
            ? approvals.proposed(id, params.item.id, params.item.changes)
            : undefined
        case "thread/status/changed":
          // A turn in the terminal is followed too, so that a takeover in its middle misses nothing.
          if (codex.activeThreads.has(id))
            yield* Effect.zipRight(follow(codex, thread), followTextIfRead(codex, thread))
          if (params.status.type === "active") return void inTurn.add(id)
          return inTurn.delete(id) ? yield* announceEnd(codex, thread) : undefined
      }
    })

    const dispatch = Effect.fnUntraced(function* ({ codex, event }: Heard) {
      const named = event._tag === "Asked" ? threadOfRequest(event.request) : threadOfNotification(event.notification)
      if (event._tag === "Notified") {
        if (named !== undefined && codex.followed.has(named)) yield* live.hear(event.notification)
        if (isOnlyForShow(event.notification)) return
      } else if (named === undefined) yield* codex.respond(event.request.id, declineReply(event.request))
      if (named === undefined) return
      // A subagent's requests are for the owner of the thread that it works for.
      const id = bearsOnApproval(event) && !codex.followed.has(named) ? yield* rootOf(codex, named) : named
      yield* lanes.submit(id, handle(codex, id, event))
    })

    const settleAssistant = Effect.fnUntraced(function* (assistant: Assistant) {
      const owed = (yield* awaited.inAssistant(assistant.name)).map(({ thread }) => thread)
      const codex = owed.length > 0 ? yield* access.client(assistant) : servers.current(assistant.name)
      if (codex === undefined) return
      const followed = [...codex.followed, ...(codex.textFeed?.followed ?? [])]
      for (const id of new Set([...owed, ...followed])) yield* lanes.submit(id, settle(codex, id))
    })

    const spectate = Effect.fnUntraced(function* (thread: ManagedThread) {
      const spectator = { of: thread.id }
      yield* Effect.acquireRelease(
        Effect.sync(() => spectators.add(spectator)),
        () => Effect.sync(() => spectators.delete(spectator)),
      )
      const codex = servers.current(thread.assistant)
      if (codex !== undefined) yield* lanes.submit(thread.id, followText(codex, thread))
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
    return { exclusively: lanes.run, spectate }
  }),
)
