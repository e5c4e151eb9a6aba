/** One table's way from SQLite to PostgreSQL, a page at a time. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { hash } from "node:crypto"
import { rowsOf } from "../../sql/rows.ts"
import { CopyDiffers } from "./errors.ts"

/** An event's text can be 256 KiB. */
const PAGE = 200

type Page = ReadonlyArray<Record<string, unknown>>

export interface Tally {
  readonly rows: number
  /** The sum of the rows' hashes, since the engines do not sort alike. */
  readonly sum: bigint
}

const tally = (pages: Stream.Stream<Page, SqlError>): Effect.Effect<Tally, SqlError> =>
  Stream.runFold(pages, { rows: 0, sum: 0n }, (before, page) => ({
    rows: before.rows + page.length,
    sum: page.reduce((sum, row) => sum + BigInt(`0x${hash("sha256", JSON.stringify(row))}`), before.sum),
  }))

/** All clients share one tag for their transaction, so a query of the source would otherwise run on the target. */
const outsideTransaction = Effect.mapInputContext((context: Context.Context<never>) =>
  Context.omit(SqlClient.TransactionConnection)(context),
)

const nameRows = rowsOf(Schema.Struct({ name: Schema.String }))
const placedRows = rowsOf(
  Schema.Struct({ _place: Schema.Number }, Schema.Record({ key: Schema.String, value: Schema.Unknown })),
)

/** Call it in a transaction on the target. It reads the rows back, and gives their number if they are the same. */
export const copyTable: (
  source: SqlClient.SqlClient,
  target: SqlClient.SqlClient,
  table: string,
) => Effect.Effect<number, CopyDiffers | SqlError> = Effect.fnUntraced(function* (source, target, table) {
  const described = yield* outsideTransaction(nameRows(source`SELECT name FROM pragma_table_info(${table})`))
  const columns = described.map(({ name }) => `"${name}"`).join()

  const sent = yield* Stream.unfoldEffect(Number.MIN_SAFE_INTEGER, (after) =>
    placedRows(
      source`
        SELECT rowid AS _place, ${source.literal(columns)} FROM ${source(table)}
        WHERE rowid > ${after} ORDER BY rowid LIMIT ${PAGE}`.withoutTransform,
    ).pipe(
      outsideTransaction,
      Effect.map((rows) =>
        Option.map(Option.fromNullable(rows.at(-1)), (last) => [rows.map(({ _place, ...row }) => row), last._place]),
      ),
    ),
  ).pipe(
    Stream.tap((page) => target`INSERT INTO ${target(table)} ${target.insert(page)}`),
    tally,
  )

  yield* target`DECLARE copied CURSOR FOR SELECT ${target.literal(columns)} FROM ${target(table)}`
  const stored = yield* Stream.repeatEffect(target.unsafe(`FETCH ${PAGE} FROM copied`).withoutTransform).pipe(
    Stream.takeWhile((page) => page.length > 0),
    Stream.map((page) => page.map((row) => ({ ...row }))),
    tally,
  )
  yield* target`CLOSE copied`
  if (stored.rows !== sent.rows || stored.sum !== sent.sum) return yield* new CopyDiffers({ table })

  const serials = yield* nameRows(target`
    SELECT column_name AS name FROM information_schema.columns
    WHERE table_schema = current_schema() AND table_name = ${table} AND column_default LIKE 'nextval(%'`)
  for (const { name } of serials) {
    yield* target`SELECT setval(pg_get_serial_sequence(${table}, ${name}), max(${target(name)})) FROM ${target(table)}`
  }
  yield* target`ANALYZE ${target(table)}`
  return sent.rows
})
