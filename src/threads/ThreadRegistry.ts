import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { UnknownHandle } from "../domain/errors.ts"
import { randomHandle, readHandle } from "../domain/handle.ts"
import { AssistantName, Handle, ThreadId } from "../domain/ids.ts"
import { unknownHandle } from "../domain/selection.ts"
import { Surface } from "../domain/surface.ts"
import { oneLine } from "../domain/text.ts"
import { type Thread, TITLE_LIMIT } from "../domain/thread.ts"
import { firstRowOf, Flag, rowsOf } from "../sql/rows.ts"

/** What the services need to know of a managed thread. People are shown a `Thread`. */
export const ManagedThread = Schema.Struct({
  id: ThreadId,
  handle: Handle,
  assistant: AssistantName,
  workspace: Schema.String,
  shellPath: Schema.NullOr(Schema.String),
  archived: Flag,
  owner: Surface,
  lastActiveAt: Schema.Number,
})
export type ManagedThread = typeof ManagedThread.Type

export interface Registration {
  readonly id: ThreadId
  readonly assistant: AssistantName
  readonly workspace: string
  readonly attached: boolean
  readonly lastActiveAt: number
}

export interface ThreadChange {
  readonly givenTitle?: string | undefined
  readonly codexTitle?: string | undefined
  readonly latestPrompt?: string | undefined
  readonly shellPath?: string | undefined
  readonly archived?: boolean | undefined
  readonly lastActiveAt?: number | undefined
}

export class ThreadRegistry extends Context.Tag("ally/ThreadRegistry")<
  ThreadRegistry,
  {
    /** Gives a Codex thread its handle, with the terminal as its owner. One that has a handle is left as it is. */
    readonly register: (thread: Registration) => Effect.Effect<ManagedThread, SqlError>
    /** Nothing for a thread that is not managed. */
    readonly find: (id: ThreadId) => Effect.Effect<ManagedThread | undefined, SqlError>
    /** The thread with this handle, however it was pasted. */
    readonly byHandle: (typed: string) => Effect.Effect<ManagedThread, UnknownHandle | SqlError>
    /** An assistant's threads, archived ones too, newest first; with `only`, just that one. */
    readonly list: (assistant: AssistantName, only?: Handle) => Effect.Effect<ReadonlyArray<Thread>, SqlError>
    /** The thread's row in that list. */
    readonly describe: (thread: ManagedThread) => Effect.Effect<Thread, SqlError>
    /** Those of these Codex ids that have no handle. */
    readonly unmanaged: (ids: ReadonlyArray<string>) => Effect.Effect<ReadonlySet<string>, SqlError>
    /** Changes the fields that are given. An unmanaged thread is ignored. */
    readonly update: (id: ThreadId, change: ThreadChange) => Effect.Effect<void, SqlError>
    /** Records activity now, and moves the default pointer to the thread. */
    readonly focus: (id: ThreadId, change?: ThreadChange) => Effect.Effect<void, SqlError>
  }
>() {}

const managedRow = firstRowOf(ManagedThread)
const idRows = rowsOf(Schema.Struct({ id: Schema.String }))
const bindingRows = rowsOf(Schema.Struct({ handle: Handle, surface: Surface }))

const column = <A, I>(cell: Schema.Schema<A, I>) => Schema.parseJson(Schema.Array(cell))

/** A list as one JSON array per column, which crosses from SQLite and is decoded far faster than thousands of rows. */
const listColumns = firstRowOf(
  Schema.Struct({
    handles: column(Handle),
    titles: column(Schema.String),
    workspaces: column(Schema.String),
    times: column(Schema.String),
    // Most threads are the terminal's and bear no mark, so these name only the others.
    owners: column(Schema.Tuple(Handle, Surface)),
    attached: column(Handle),
    archived: column(Handle),
    focused: Schema.NullOr(Handle),
  }),
)

const line = (text: string | undefined): string | null => (text && oneLine(text, TITLE_LIMIT)) || null

export const make: Effect.Effect<ThreadRegistry["Type"], never, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const columns = sql.literal(
    "id, handle, assistant, workspace, shell_path AS shellPath, archived, owner, last_active_at AS lastActiveAt",
  )

  const find: ThreadRegistry["Type"]["find"] = (id) => managedRow(sql`SELECT ${columns} FROM threads WHERE id = ${id}`)

  const reserveHandle = Effect.gen(function* () {
    for (let collisions = 0; ; collisions++) {
      const handle = yield* randomHandle(collisions)
      const reserved = yield* sql`INSERT INTO handles VALUES (${handle}) ON CONFLICT DO NOTHING RETURNING handle`
      if (reserved.length > 0) return handle
    }
  })

  const register = Effect.fn("ThreadRegistry.register")(function* (thread: Registration) {
    const known = yield* find(thread.id)
    if (known !== undefined) return known
    const { id, assistant, workspace, attached, lastActiveAt } = thread
    const handle = yield* reserveHandle
    yield* sql`
      INSERT INTO threads (id, handle, assistant, workspace, attached, owner, last_active_at)
      VALUES (${id}, ${handle}, ${assistant}, ${workspace}, ${Number(attached)}, 'terminal', ${lastActiveAt})`
    return {
      id,
      handle,
      assistant,
      workspace,
      shellPath: null,
      archived: false,
      owner: "terminal" as const,
      lastActiveAt,
    }
  }, sql.withTransaction)

  const byHandle = Effect.fn("ThreadRegistry.byHandle")(function* (typed: string) {
    const thread = yield* managedRow(sql`SELECT ${columns} FROM threads WHERE handle = ${readHandle(typed)}`)
    return thread ?? (yield* unknownHandle(typed))
  })

  const list = Effect.fn("ThreadRegistry.list")(function* (assistant: AssistantName, only?: Handle) {
    const chosen = sql`threads.assistant = ${assistant} ${only === undefined ? sql`` : sql`AND handle = ${only}`}`
    const found = yield* listColumns(sql`
      SELECT json_group_array(handle) AS handles,
        json_group_array(title) AS titles,
        json_group_array(workspace) AS workspaces,
        json_group_array(strftime('%Y-%m-%dT%H:%M:%fZ', last_active_at / 1000.0, 'unixepoch')) AS times,
        json_group_array(json_array(handle, owner)) FILTER (WHERE owner <> 'terminal') AS owners,
        json_group_array(handle) FILTER (WHERE attached) AS attached,
        json_group_array(handle) FILTER (WHERE archived) AS archived,
        (SELECT handle FROM assistants JOIN threads ON id = default_thread WHERE name = ${assistant}) AS focused
      FROM (
        SELECT handle, coalesce(given_title, codex_title, latest_prompt, '') AS title, workspace, last_active_at,
          owner, attached, archived
        FROM threads WHERE ${chosen} ORDER BY last_active_at DESC, rowid DESC)`)
    if (found === undefined) return []
    const bindings = yield* bindingRows(sql`
      SELECT handle, surface FROM bindings CROSS JOIN threads ON id = thread WHERE ${chosen} ORDER BY bindings.rowid`)
    const boundTo = new Map(Object.entries(Arr.groupBy(bindings, ({ handle }): string => handle)))
    const [owners, attached, archived] = [new Map(found.owners), new Set(found.attached), new Set(found.archived)]
    return found.handles.map((handle, row): Thread => ({
      handle,
      assistant,
      title: Arr.unsafeGet(found.titles, row),
      workspace: Arr.unsafeGet(found.workspaces, row),
      lastActiveAt: Arr.unsafeGet(found.times, row),
      owner: owners.get(handle) ?? "terminal",
      boundTo: boundTo.get(handle)?.map(({ surface }) => surface) ?? [],
      attached: attached.has(handle),
      default: handle === found.focused,
      archived: archived.has(handle),
    }))
  })

  const describe = Effect.fn("ThreadRegistry.describe")(function* ({ assistant, handle }: ManagedThread) {
    return Arr.unsafeGet(yield* list(assistant, handle), 0)
  })

  const unmanaged = Effect.fn("ThreadRegistry.unmanaged")(function* (ids: ReadonlyArray<string>) {
    const rows = yield* idRows(sql`
      SELECT value AS id FROM json_each(${JSON.stringify(ids)}) WHERE value NOT IN (SELECT id FROM threads)`)
    return new Set(rows.map(({ id }) => id))
  })

  const update = (id: ThreadId, fields: ThreadChange): Effect.Effect<void, SqlError> =>
    Effect.asVoid(sql`
      UPDATE threads SET
        given_title = coalesce(${line(fields.givenTitle)}, given_title),
        codex_title = coalesce(${line(fields.codexTitle)}, codex_title),
        latest_prompt = coalesce(${line(fields.latestPrompt)}, latest_prompt),
        shell_path = coalesce(${fields.shellPath ?? null}, shell_path),
        archived = coalesce(${fields.archived === undefined ? null : Number(fields.archived)}, archived),
        last_active_at = coalesce(${fields.lastActiveAt ?? null}, last_active_at)
      WHERE id = ${id}`)

  const focus = Effect.fn("ThreadRegistry.focus")(function* (id: ThreadId, fields: ThreadChange = {}) {
    yield* update(id, { ...fields, lastActiveAt: yield* Clock.currentTimeMillis })
    yield* sql`UPDATE assistants SET default_thread = ${id} WHERE name = (SELECT assistant FROM threads WHERE id = ${id})`
  }, sql.withTransaction)

  return { register, find, byHandle, list, describe, unmanaged, update, focus }
})

export const layer: Layer.Layer<ThreadRegistry, never, SqlClient.SqlClient> = Layer.effect(ThreadRegistry, make)
