import * as FileSystem from "@effect/platform/FileSystem"
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { CodexExecutable } from "../codex/CodexExecutable.ts"
import type { HooksError } from "../codex/hooks.ts"
import type { HooksFault } from "../codex/hooksFile.ts"
import { hookLine } from "../codex/hooksLine.ts"
import { rowsOf } from "../sql/rows.ts"
import { ManagedThreads } from "./ManagedThreads.ts"
import { Spool, type SpoolUnusable } from "./Spool.ts"

export interface CodexHome {
  readonly path: string
  /** Why nothing is captured there, or null if it is recorded. `off` is a home that was never enabled, or disabled. */
  readonly notRecorded: "off" | HooksFault | null
}

export type RecordingError = HooksError | SpoolUnusable | SqlError | ConfigError

/** Which Codex homes have Ally's hooks. `only` is one home's real path. Without it, a method is about them all. */
export class Recording extends Context.Tag("ally/Recording")<
  Recording,
  {
    /** The user's own home, every assistant's, and any other that is enabled, each as its files are now. */
    readonly homes: Effect.Effect<ReadonlyArray<CodexHome>, SqlError | ConfigError>
    /** Installs and trusts the hooks, and gives the homes. Without `only`, assistants made later are covered too. */
    readonly enable: (only?: string) => Effect.Effect<ReadonlyArray<string>, RecordingError>
    /** Enables a new assistant's home, if the user has agreed to record them all. A failure is only logged. */
    readonly cover: (home: string) => Effect.Effect<void>
    /** Stops capture at once, also for a Codex that is running, then removes the hooks. Gives the homes. */
    readonly disable: (only?: string) => Effect.Effect<ReadonlyArray<string>, RecordingError>
  }
>() {}

const homeRows = rowsOf(
  Schema.Struct({
    path: Schema.String,
    since: Schema.NullOr(Schema.Number),
    hashes: Schema.parseJson(Schema.Array(Schema.String)),
  }),
)

const hooks = Effect.promise(() => import("../codex/hooks.ts"))
const hooksFile = Effect.promise(() => import("../codex/hooksFile.ts"))

type Needs = SqlClient.SqlClient | Spool | ManagedThreads | CodexExecutable | FileSystem.FileSystem

export const make: Effect.Effect<Recording["Type"], never, Needs> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const fs = yield* FileSystem.FileSystem
  const spool = yield* Spool
  const threads = yield* ManagedThreads
  const onMachine = Effect.provide(yield* Effect.context<CodexExecutable | FileSystem.FileSystem>())
  const line = hookLine(spool.root)

  const enrolled = homeRows(sql`SELECT path, since, hashes FROM recorded_homes ORDER BY path`)

  const allHomes = Effect.gen(function* () {
    const own = yield* (yield* Effect.promise(() => import("../codex/home.ts"))).userCodexHome
    const others = (yield* enrolled).flatMap(({ path, since }) => (since === null ? [] : path))
    const present = yield* Effect.filter([...(yield* threads.homes), ...others], (home) =>
      Effect.isSuccess(fs.access(home)),
    )
    return [...new Set([yield* Effect.orElseSucceed(fs.realPath(own), () => own), ...present])]
  })

  const homes = Effect.gen(function* () {
    const { faultIn } = yield* hooksFile
    const rows = yield* enrolled
    return yield* Effect.forEach(yield* allHomes, (path): Effect.Effect<CodexHome> => {
      const row = rows.find((each) => each.path === path && each.since !== null)
      if (row === undefined) return Effect.succeed({ path, notRecorded: "off" })
      return Effect.map(onMachine(faultIn(path, line, row.hashes)), (notRecorded) => ({ path, notRecorded }))
    })
  })

  const enable = Effect.fn("Recording.enable")(function* (only?: string) {
    const [{ installHooks }, { faultIn, readHooks }] = [yield* hooks, yield* hooksFile]
    const paths = only === undefined ? yield* allHomes : [only]
    // A broken file in any home is reported before another is touched.
    yield* Effect.forEach(paths, readHooks)
    for (const path of paths) {
      const row = (yield* enrolled).find((each) => each.path === path && each.since !== null)
      if (row !== undefined && (yield* faultIn(path, line, row.hashes)) === null) continue
      const hashes = JSON.stringify(yield* installHooks(path, line))
      yield* spool.changePolicy(sql`
        INSERT OR REPLACE INTO recorded_homes (path, since, hashes)
        VALUES (${path}, ${yield* Clock.currentTimeMillis}, ${hashes})`)
    }
    if (only === undefined) yield* sql`UPDATE collector SET records_all_homes = 1`
    return paths
  }, onMachine)

  const cover = Effect.fn("Recording.cover")(
    function* (home: string) {
      if ((yield* sql`SELECT 1 FROM collector WHERE records_all_homes`).length > 0) yield* enable(home)
    },
    // The assistant exists by now, and works without its hooks.
    Effect.catchAll(({ _tag }) =>
      Effect.logWarning(`The new assistant is not recorded (${_tag}). Run: ally record enable`),
    ),
  )

  const disable = Effect.fn("Recording.disable")(function* (only?: string) {
    const { removeHooks } = yield* hooks
    const known = only === undefined ? [...(yield* allHomes), ...(yield* enrolled).map(({ path }) => path)] : [only]
    const paths = [...new Set(known)]
    yield* spool.changePolicy(
      Effect.zipRight(
        sql`UPDATE recorded_homes SET since = NULL WHERE ${sql.in("path", paths)}`,
        only === undefined ? sql`UPDATE collector SET records_all_homes = 0` : Effect.void,
      ),
    )
    // One home's failure does not leave the hooks in the others.
    const removed = yield* Effect.all(yield* Effect.forEach(paths, (path) => Effect.either(removeHooks(path, line))))
    return paths.filter((_, index) => removed[index])
  }, onMachine)

  return { homes, enable, cover, disable }
})

export const layer: Layer.Layer<Recording, never, Needs> = Layer.effect(Recording, make)
