/** Indexes what ingest has queued. A batch leaves the queue in the transaction that indexes it, so a crash loses none. */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { UserId } from "../../domain/recordIds.ts"
import { textTokens } from "../../domain/search.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"
import { PkList, type TokenStore } from "./tokenStore.ts"

/** A round takes batches until it has this many events, however small the batches are. */
const EVENTS_PER_ROUND = 400
/** How far along the queue a round looks for more batches of the same owner. */
const REACH = 1000

const oldestRow = firstRowOf(Schema.Struct({ id: Schema.Number, owner: UserId }))
const batchRows = rowsOf(Schema.Struct({ pks: PkList }))
const eventRows = rowsOf(Schema.Struct({ pk: Schema.Number, text: Schema.String }))

/** Indexes the oldest batches of one owner, and says whether there were any. With one owner's lock it cannot deadlock. */
export const indexRound = (sql: SqlClient, store: TokenStore): Effect.Effect<boolean, SqlError> =>
  Effect.gen(function* () {
    const oldest = yield* oldestRow(sql`SELECT id, owner FROM search_queue ORDER BY id LIMIT 1 ${store.claiming}`)
    if (oldest === undefined) return false
    const { id, owner } = oldest
    const batches = yield* batchRows(sql`
      WITH near AS (
        SELECT id, sum(size) OVER (ORDER BY id) - size AS ahead FROM search_queue
        WHERE id BETWEEN ${id} AND ${id + REACH} AND owner = ${owner}
      ), taken AS MATERIALIZED (
        SELECT id FROM search_queue WHERE id IN (SELECT id FROM near WHERE ahead < ${EVENTS_PER_ROUND}) ${store.claiming})
      DELETE FROM search_queue WHERE id IN (SELECT id FROM taken) RETURNING pks`)
    yield* store.holdOffRemovals(owner)
    // An event may be deleted by now, and SQLite may have given its pk to someone else's.
    const events = yield* eventRows(sql`
      SELECT e.pk, e.text FROM ${store.table([...new Set(batches.flatMap(({ pks }) => pks))])} CROSS JOIN events e
      WHERE e.pk = c.value AND (SELECT owner FROM tasks WHERE id = e.task) = ${owner}`)
    const tokenized = events.map(({ pk, text }) => ({ pk, tokens: textTokens(text) })).sort((a, b) => a.pk - b.pk)
    if (tokenized.length > 0) yield* store.put(owner, tokenized)
    return true
  }).pipe(sql.withTransaction)
