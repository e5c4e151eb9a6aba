/** For the statements of a hot path, which PostgreSQL would take longer to parse and plan than to run. */
import type { SqlClient } from "@effect/sql/SqlClient"
import * as Statement from "@effect/sql/Statement"
import * as Effect from "effect/Effect"

export const PREPARED_MARK = "/* prepared */"

/**
 * Each connection keeps these statements for good, so their text must not vary with the data: use `oneOf` and
 * `insertRows`. A plan lasts until statistics are next gathered, so an upload leaves out joins of the tables that it
 * makes grow. SQLite's client needs no telling.
 */
export const prepared: <A, E, R>(statements: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R> =
  Statement.withTransformer((statement, sql) => Effect.succeed(sql`${sql.literal(PREPARED_MARK)} ${statement}`))

const TEXT_TYPE = 25

/** PostgreSQL's binary form of a `text[]`, which spares both ends the escaping of every character. */
const textArray = (texts: ReadonlyArray<string | null>): Buffer => {
  const header = [1, Number(texts.includes(null)), TEXT_TYPE, texts.length, 1]
  const buffer = Buffer.allocUnsafe(texts.reduce((room, text) => room + 4 + 3 * (text?.length ?? 0), 4 * header.length))
  let end = header.reduce((at, field) => buffer.writeInt32BE(field, at), 0)
  for (const text of texts) {
    const size = text === null ? 0 : buffer.write(text, end + 4)
    end = buffer.writeInt32BE(text === null ? -1 : size, end) + size
  }
  return buffer.subarray(0, end)
}

/** Follows a column, as `IN (…)` does. The subquery keeps PostgreSQL from planning anew for every list. */
export const oneOf = (sql: SqlClient, texts: ReadonlyArray<string>): Statement.Fragment =>
  sql.onDialectOrElse({
    pg: () => sql`= ANY ((SELECT ${textArray(texts)}::text[])::text[])`,
    orElse: () => sql`IN ${sql.in(texts)}`,
  })

type Cell = string | number | null

const column = (sql: SqlClient, cells: ReadonlyArray<Cell>): Statement.Fragment =>
  cells.every((cell) => typeof cell === "number")
    ? sql`${`{${cells.join()}}`}::bigint[]`
    : sql`${textArray(cells.map((cell) => (cell === null ? null : String(cell))))}::text[]`

type Rows = ReadonlyArray<Record<string, Cell>>

const namesOf = (rows: Rows): ReadonlyArray<string> => Object.keys(rows[0] ?? {})

/** A query that gives these rows, one or more. A column holds either integers, or texts and nulls. */
export const selectRows = (sql: SqlClient, rows: Rows): Statement.Fragment => {
  const names = namesOf(rows)
  return sql.onDialectOrElse({
    pg: () =>
      sql`SELECT * FROM unnest(${sql.csv(
        names.map((name) =>
          column(
            sql,
            rows.map((row) => row[name] ?? null),
          ),
        ),
      )})`,
    orElse: () => sql`VALUES ${sql.csv(rows.map((row) => sql`${sql.in(names.map((name) => row[name]))}`))}`,
  })
}

/** As `sql.insert`. */
export const insertRows = (sql: SqlClient, rows: Rows): Statement.Fragment =>
  sql`(${sql.literal(namesOf(rows).join())}) ${selectRows(sql, rows)}`
