import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { type AssistantName, Handle, type TurnId } from "../domain/ids.ts"
import { HostedSurface } from "../domain/surface.ts"
import type { Viewer } from "../domain/thread.ts"
import { Flag, rowsOf } from "../sql/rows.ts"
import { Audience, type WatchedEvent } from "./Audience.ts"
import { BindingService } from "./BindingService.ts"
import type { ManagedThread } from "./ThreadRegistry.ts"

/** Surfaces that want to hear of a thread which another surface owns. Watching changes neither binding nor owner. */
export class Watches extends Context.Tag("ally/Watches")<
  Watches,
  {
    /** `handle` must be one that `ThreadActions.select` gave this viewer. */
    readonly add: (viewer: Viewer, handle: Handle) => Effect.Effect<void, SqlError>
    readonly remove: (surface: HostedSurface, handle: Handle) => Effect.Effect<void, SqlError>
    readonly watchedBy: (
      assistant: AssistantName,
      surface: HostedSurface,
    ) => Effect.Effect<ReadonlyArray<Handle>, SqlError>
    readonly isWatched: (thread: ManagedThread) => Effect.Effect<boolean, SqlError>
    /** Tells the watchers that would not hear of it otherwise. A group gets `text` only for a thread that it has held. */
    readonly announce: (
      thread: ManagedThread,
      turn: TurnId | null,
      event: WatchedEvent,
      text: string,
    ) => Effect.Effect<void, SqlError>
  }
>() {}

const watcherRows = rowsOf(Schema.Struct({ surface: HostedSurface, inGroup: Flag }))
const handleRows = rowsOf(Schema.Struct({ handle: Handle }))

type Needs = SqlClient.SqlClient | Audience | BindingService

export const make: Effect.Effect<Watches["Type"], never, Needs> = Effect.gen(function* () {
  const [sql, audience, bindings] = yield* Effect.all([SqlClient.SqlClient, Audience, BindingService])

  const add = Effect.fn("Watches.add")(function* ({ surface, group }: Viewer, handle: Handle) {
    yield* sql`
      INSERT OR IGNORE INTO watches (thread, surface, in_group)
      SELECT id, ${surface}, ${Number(group)} FROM threads WHERE handle = ${handle}`
  })

  const watchedBy = Effect.fn("Watches.watchedBy")(function* (assistant: AssistantName, surface: HostedSurface) {
    const rows = yield* handleRows(sql`
      SELECT handle FROM watches JOIN threads ON id = thread WHERE assistant = ${assistant} AND surface = ${surface}`)
    return rows.map(({ handle }) => handle)
  })

  const remove = Effect.fn("Watches.remove")(function* (surface: HostedSurface, handle: Handle) {
    yield* sql`DELETE FROM watches WHERE surface = ${surface} AND thread IN (SELECT id FROM threads WHERE handle = ${handle})`
  })

  const isWatched = ({ id }: ManagedThread): Effect.Effect<boolean, SqlError> =>
    Effect.map(sql`SELECT 1 FROM watches WHERE thread = ${id} LIMIT 1`, (rows) => rows.length > 0)

  const announce: Watches["Type"]["announce"] = Effect.fn("Watches.announce")(function* (thread, turn, event, text) {
    const { id, assistant, handle, owner } = thread
    const watchers = yield* watcherRows(sql`
      SELECT surface, in_group AS inGroup FROM watches WHERE thread = ${id} AND surface <> ${owner} AND surface NOT IN (
        SELECT surface FROM awaited_turns WHERE thread = ${id} AND turn = ${turn} AND message_id NOT NULL)`)
    for (const { surface, inGroup } of watchers) {
      const mayRead = !inGroup || (yield* bindings.everHeld(surface)).has(handle)
      const notice = { _tag: "Watched", event, owner, text: mayRead ? text : "" } as const
      yield* audience.tell({ assistant, surface, handle, turn, messageId: null, notice })
    }
  })

  return { add, remove, watchedBy, isWatched, announce }
})

export const layer: Layer.Layer<Watches, never, Needs> = Layer.effect(Watches, make)
