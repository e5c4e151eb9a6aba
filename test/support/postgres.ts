// Empty databases on both engines. Call `providePostgres` once first; vitest's global set-up does.
import { execFile } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { chownSync, existsSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs"
import { rm } from "node:fs/promises"
import { type AddressInfo, createServer } from "node:net"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { promisify } from "node:util"
import pg from "pg"

export type Engine = "sqlite" | "postgres"

const run = promisify(execFile)

const DEBIAN = "/usr/lib/postgresql"
const debianFolders = (existsSync(DEBIAN) ? readdirSync(DEBIAN) : []).map((version) => join(DEBIAN, version, "bin"))
const folders = [...(process.env.PATH ?? "").split(delimiter), ...debianFolders.toReversed()]
const programs = folders.find((folder) =>
  ["initdb", "pg_ctl", "postgres"].every((program) => existsSync(join(folder, program))),
)

export const engines: ReadonlyArray<Engine> =
  process.env.ALLY_TEST_DATABASE_URL || programs ? ["sqlite", "postgres"] : ["sqlite"]

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1")
  await once(probe, "listening")
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), "close")
  return port
}

/** PostgreSQL refuses to run as root. */
async function postgresUser() {
  if (process.getuid?.() !== 0) return undefined
  const id = async (flag: string) => Number((await run("id", [flag, "postgres"])).stdout)
  return { uid: await id("-u"), gid: await id("-g") }
}

/** Starts a throwaway PostgreSQL unless ALLY_TEST_DATABASE_URL names one. It returns the way to stop it. */
export async function providePostgres(): Promise<() => Promise<void>> {
  if (process.env.ALLY_TEST_DATABASE_URL) return async () => {}
  if (!programs) {
    const complaint = "POSTGRESQL IS NOT BEING TESTED. Install it, or set ALLY_TEST_DATABASE_URL."
    if (process.env.CI) throw new Error(complaint)
    const shout = async () => console.error(["", "!".repeat(80), complaint, "!".repeat(80), ""].join("\n"))
    await shout()
    return shout
  }
  const { url, stop } = await startPostgres()
  process.env.ALLY_TEST_DATABASE_URL = url
  return async () => {
    delete process.env.ALLY_TEST_DATABASE_URL
    await stop()
  }
}

/** A PostgreSQL in a temporary folder. */
export async function startPostgres() {
  if (!programs) throw new Error("PostgreSQL is not installed: initdb, pg_ctl and postgres were not found.")
  const folder = mkdtempSync(join(tmpdir(), "ally-postgres-"))
  const [user, port, password] = [await postgresUser(), await freePort(), randomBytes(12).toString("hex")]
  if (user) chownSync(folder, user.uid, user.gid)
  writeFileSync(join(folder, "password"), password)
  const call = (program: string, ...args: Array<string>) =>
    run(join(programs, program), ["-D", join(folder, "data"), ...args], { cwd: folder, ...user })

  await call("initdb", "-U", "ally", "-A", "password", "--pwfile=password", "-E", "UTF8", "--no-locale", "--no-sync")
  const options = ["-l", "log", "-o", `-h 127.0.0.1 -p ${port} -c unix_socket_directories=`]
  await call("pg_ctl", "start", ...options)
  return {
    url: `postgres://ally:${password}@127.0.0.1:${port}/postgres`,
    /** Ends it with no checkpoint, and waits until it has recovered. */
    crash: () => call("pg_ctl", "restart", "-m", "immediate", ...options),
    async stop() {
      await call("pg_ctl", "stop", "-m", "immediate")
      await rm(folder, { recursive: true })
    },
  }
}

/** Runs a client program such as pg_dump. */
export const postgresTool = (program: string, ...args: Array<string>) =>
  run(folders.map((folder) => join(folder, program)).find(existsSync) ?? program, args)

/** Runs one statement as the administrator, outside the databases under test. */
export async function administer(statement: string) {
  const client = new pg.Client(process.env.ALLY_TEST_DATABASE_URL)
  await client.connect()
  await client.query(statement).finally(() => client.end())
}

export async function freshDatabase(engine: Engine): Promise<{ url: string; drop: () => Promise<void> }> {
  if (engine === "sqlite") {
    const folder = mkdtempSync(join(tmpdir(), "ally-database-"))
    return { url: join(folder, "server.db"), drop: () => rm(folder, { recursive: true, force: true }) }
  }
  if (!process.env.ALLY_TEST_DATABASE_URL) throw new Error("There is no PostgreSQL. Call providePostgres first.")
  const name = `ally_test_${randomBytes(8).toString("hex")}`
  const url = new URL(process.env.ALLY_TEST_DATABASE_URL)
  url.pathname = name
  await administer(`CREATE DATABASE ${name}`)
  return { url: url.href, drop: () => administer(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`) }
}
