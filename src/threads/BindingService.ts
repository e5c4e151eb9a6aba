import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { type AssistantName, Handle, ThreadId } from "../domain/ids.ts"
import { type HostedSurface, roomOf, type Surface } from "../domain/surface.ts"
import { firstRowOf, rowsOf } from "../sql/rows.ts"
import { type ManagedThread, ThreadRegistry } from "./ThreadRegistry.ts"

/** Which thread a surface's plain messages go to. Nothing here expires, and nothing but `bind` changes it. */
export class BindingService extends Context.Tag("ally/BindingService")<
  BindingService,
  {
    /** Points `surface` at the thread. Only an explicit action on that same surface may call this. */
    readonly bind: (surface: HostedSurface, thread: ManagedThread) => Effect.Effect<void, SqlError>
    /** The surface's thread, archived or not. */
    readonly boundThread: (
      assistant: AssistantName,
      surface: Surface,
    ) => Effect.Effect<ManagedThread | undefined, SqlError>
    /** Every thread that this chat, or any topic of it, has ever been bound to. */
    readonly everHeld: (surface: Surface) => Effect.Effect<ReadonlySet<Handle>, SqlError>
  }
>() {}

const boundRow = firstRowOf(Schema.Struct({ thread: ThreadId }))
const handleRows = rowsOf(Schema.Struct({ handle: Handle }))

export const make: Effect.Effect<BindingService["Type"], never, SqlClient.SqlClient | ThreadRegistry> = Effect.gen(
  function* () {
    const sql = yield* SqlClient.SqlClient
    const registry = yield* ThreadRegistry

    const bind = Effect.fn("BindingService.bind")(function* (surface: HostedSurface, thread: ManagedThread) {
      yield* sql`
        INSERT INTO bindings (assistant, surface, thread) VALUES (${thread.assistant}, ${surface}, ${thread.id})
        ON CONFLICT DO UPDATE SET thread = excluded.thread`
      yield* sql`INSERT INTO held_threads (thread, room) VALUES (${thread.id}, ${roomOf(surface)}) ON CONFLICT DO NOTHING`
    }, sql.withTransaction)

    const boundThread = Effect.fn("BindingService.boundThread")(function* (assistant: AssistantName, surface: Surface) {
      const row = yield* boundRow(
        sql`SELECT thread FROM bindings WHERE assistant = ${assistant} AND surface = ${surface}`,
      )
      return row && (yield* registry.find(row.thread))
    })

    const everHeld = Effect.fn("BindingService.everHeld")(function* (surface: Surface) {
      const rows = yield* handleRows(sql`
        SELECT handle FROM held_threads JOIN threads ON id = thread WHERE room = ${roomOf(surface)}`)
      return new Set(rows.map(({ handle }) => handle))
    })

    return { bind, boundThread, everHeld }
  },
)

export const layer: Layer.Layer<BindingService, never, SqlClient.SqlClient | ThreadRegistry> = Layer.effect(
  BindingService,
  make,
)
