// What an operator has at hand: `ally server`, and a way into the database.
import Sqlite from "better-sqlite3"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import pg from "pg"
import { onTestFinished } from "vitest"
import { freshDatabase } from "../support/postgres.ts"
import { ALLY } from "../support/world.ts"

/** The command's JSON, or its error. */
export async function operate(database, ...args) {
  const child = spawn(process.execPath, [ALLY, "server", ...args, "--json"], { env: { ALLY_DATABASE_URL: database } })
  onTestFinished(() => void child.kill())
  const [printed, logged] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")])
  if (printed === "") throw new Error(logged)
  const answer = JSON.parse(printed)
  return answer.error ?? answer
}

export async function query(url, statement) {
  if (url.startsWith("postgres")) {
    const client = new pg.Client(url)
    await client.connect()
    return (await client.query(statement).finally(() => client.end())).rows
  }
  const file = new Sqlite(url)
  const prepared = file.prepare(statement)
  const rows = prepared.reader ? prepared.all() : (prepared.run(), [])
  file.close()
  return rows
}

export async function emptyDatabase(engine) {
  const { url, drop } = await freshDatabase(engine)
  onTestFinished(drop)
  return url
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "ally-data-"))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

export const titles = async (api, query = "") => (await api.get(`/tasks?${query}`)).tasks.map(({ title }) => title)
