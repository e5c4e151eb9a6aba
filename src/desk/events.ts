import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import type { OpenRequest, Progress, TextDelta } from "../protocol/desk/conversation.ts"
import type { BusyThreads } from "../protocol/desk/threads.ts"
import { DeskApi } from "../protocol/DeskApi.ts"
import { Approvals, type Shown } from "../threads/Approvals.ts"
import { Assistants } from "../threads/Assistants.ts"
import { AssistantServers } from "../threads/AssistantServers.ts"
import { type LiveTurn, LiveTurns } from "../threads/LiveTurns.ts"
import { type ManagedThread, ThreadRegistry } from "../threads/ThreadRegistry.ts"
import { TurnWatcher } from "../threads/TurnWatcher.ts"
import { Mishaps } from "./Mishaps.ts"

const event = (name: string, data: object | null): string => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`

const databaseChanges = Effect.map(SqlClient.SqlClient, (sql) => {
  // SQLite counts this connection's writes and other processes' apart. Asking it means that no writer need announce.
  const version = Effect.map(sql`SELECT total_changes(), data_version FROM pragma_data_version`, JSON.stringify)
  return Stream.repeatEffectWithSchedule(version, Schedule.spaced("150 millis")).pipe(
    Stream.changes,
    Stream.as(event("changed", {})),
  )
})

const busyChanges = Effect.gen(function* () {
  const [assistants, servers] = yield* Effect.all([Assistants, AssistantServers])
  const [registry, approvals] = yield* Effect.all([ThreadRegistry, Approvals])
  const look = Effect.gen(function* () {
    const active = (yield* assistants.list).flatMap(({ name }) => [...(servers.current(name)?.activeThreads ?? [])])
    const managed = (yield* Effect.forEach(active, registry.find)).filter((thread) => thread !== undefined)
    const busy: BusyThreads = Object.fromEntries(
      managed.map(({ id, handle }) => [handle, approvals.waitsIn(id) ? "waiting" : "running"]),
    )
    return event("busy", busy)
  })
  return Stream.changes(Stream.repeatEffectWithSchedule(look, Schedule.spaced("500 millis")))
})

const textDelta = (before: LiveTurn | undefined, now: LiveTurn | undefined): TextDelta | undefined => {
  const sent = before !== undefined && before.turn === now?.turn ? before.text : ""
  if (now === undefined || now.text === sent) return undefined
  const keep = now.text.startsWith(sent) ? sent.length : 0
  return { turn: now.turn, keep, add: now.text.slice(keep) }
}

const deskRequest = (shown: Shown | undefined): OpenRequest | null =>
  shown?.surface === "desk" ? { key: shown.request, ask: shown.ask } : null

/** Looks at the host's memory twenty times a second, so that a burst of tokens is one event and none can be missed. */
const threadChanges = Effect.fnUntraced(function* (thread: ManagedThread) {
  const { id, handle } = thread
  const [live, approvals, mishaps, watcher] = yield* Effect.all([LiveTurns, Approvals, Mishaps, TurnWatcher])
  const look = () => {
    const turn = live.current(id)
    const progress: Progress = {
      turn: turn?.turn ?? null,
      activity: turn?.activity ?? null,
      waiting: approvals.waitsIn(id),
    }
    return { turn, progress, shown: approvals.shownIn(id), mishaps: mishaps.inThread(handle) }
  }
  return Stream.scoped(watcher.spectate(thread)).pipe(
    Stream.flatMap(() => Stream.repeatEffectWithSchedule(Effect.sync(look), Schedule.spaced("50 millis"))),
    Stream.zipWithPrevious,
    Stream.mapConcat(([previous, now]) => {
      const before = Option.getOrUndefined(previous)
      const delta = textDelta(before?.turn, now.turn)
      const moved = (["turn", "activity", "waiting"] as const).some(
        (key) => before?.progress[key] !== now.progress[key],
      )
      return [
        moved && event("progress", now.progress),
        delta !== undefined && event("text", delta),
        (before === undefined || before.shown !== now.shown) && event("request", deskRequest(now.shown)),
        before?.mishaps !== now.mishaps && event("mishaps", now.mishaps),
      ].filter((each) => each !== false)
    }),
  )
})

const stream = Effect.fnUntraced(function* (handle: string | undefined) {
  const registry = yield* ThreadRegistry
  // The page learns of an unknown handle from its own request.
  const thread = handle === undefined ? Option.none() : yield* Effect.option(registry.byHandle(handle))
  const ofThread = Option.isSome(thread) ? yield* threadChanges(thread.value) : Stream.empty
  const all = Stream.mergeAll([yield* databaseChanges, yield* busyChanges, ofThread], { concurrency: "unbounded" })
  return HttpServerResponse.stream(Stream.encodeText(Stream.catchAll(all, () => Stream.empty)), {
    contentType: "text/event-stream",
  })
})

export const events = HttpApiBuilder.group(DeskApi, "events", (handlers) =>
  handlers.handleRaw("stream", ({ urlParams }) => stream(urlParams.thread)),
)
