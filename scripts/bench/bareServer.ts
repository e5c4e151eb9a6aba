/** The yardstick for ingest: it inserts a batch's events in one durable transaction, and checks nothing. */
import Sqlite from "better-sqlite3"
import { createServer } from "node:http"
import pg from "pg"

type Rows = ReadonlyArray<ReadonlyArray<unknown>>

const FIELDS = ["id", "task", "turn", "kind", "ordinal", "turnOrder", "sourceSeq", "occurredAt", "project", "text"]
const TABLE = `CREATE TABLE events (id TEXT PRIMARY KEY, task TEXT, turn TEXT, kind TEXT, ordinal INTEGER,
  turn_order BIGINT, source_seq BIGINT, occurred_at BIGINT, project TEXT, text TEXT)`

function sqlite(file: string): (rows: Rows) => unknown {
  const database = new Sqlite(file).exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; ${TABLE}`)
  const insert = database.prepare(`INSERT INTO events VALUES (${FIELDS.map(() => "?")})`)
  return database.transaction((rows: Rows) => rows.forEach((row) => insert.run(row)))
}

async function postgres(url: string): Promise<(rows: Rows) => unknown> {
  const client = new pg.Client(url)
  await client.connect()
  await client.query(TABLE)
  return (rows) => {
    const values = rows.map((row, at) => `(${row.map((_, column) => `$${at * row.length + column + 1}`)})`)
    return client.query(`INSERT INTO events VALUES ${values}`, rows.flat())
  }
}

const url = process.env.ALLY_DATABASE_URL ?? ""
const store = url.startsWith("postgres") ? await postgres(url) : sqlite(url)

const server = createServer(async (request, response) => {
  const events: Array<Record<string, unknown>> = JSON.parse(Buffer.concat(await request.toArray()).toString()).events
  await store(events.map((event) => FIELDS.map((field) => event[field])))
  response.end(JSON.stringify({ results: events.map(() => ({ status: "accepted" })) }))
})
server.keepAliveTimeout = 0
server.listen(0, "127.0.0.1", () => process.send?.(server.address()))
