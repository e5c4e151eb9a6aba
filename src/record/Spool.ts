import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { CapturePolicy } from "../domain/stamping.ts"
import { allyHome } from "../sql/home.ts"
import { firstRowOf } from "../sql/rows.ts"
import { policyInTables } from "./capture/policyInTables.ts"
import {
  closeCurrent,
  currentFolder,
  idsOf,
  linkProgram,
  openFreshFolder,
  type SpoolUnusable,
} from "./capture/spoolFiles.ts"

export { SpoolUnusable } from "./capture/spoolFiles.ts"

type Change = <A, E, R>(change: Effect.Effect<A, E, R>) => Effect.Effect<A, E | SpoolUnusable | SqlError, R>

/** The folders that hooks write to. Each stands for one policy, so where a file lies says what was in force. */
export class Spool extends Context.Tag("ally/Spool")<
  Spool,
  {
    /** The folder that holds them, and the `current` link. */
    readonly root: string
    /**
     * Points hooks at a fresh folder, then commits `change` together with that folder's policy. Every change to the
     * active account, its token, device, epoch or halt, to routes, unshared tasks and exclusions goes through here.
     * `change` runs in the transaction, so it must be quick and make no request.
     */
    readonly changePolicy: Change
    /**
     * The same for what the server has told. If that never commits, the device has merely not heard yet, and the fresh
     * folder stands for the policy before it.
     */
    readonly adoptPolicy: Change
    /** Nothing if a `changePolicy` made the folder and never committed. Ask inside a transaction, when none is under way. */
    readonly policyOf: (folder: string) => Effect.Effect<CapturePolicy | undefined, SqlError>
    /** Gives hooks a folder with a policy again, after a crash in a change, the loss of the spool or a reinstall. */
    readonly repair: Effect.Effect<void, SpoolUnusable | SqlError>
  }
>() {}

const policyRow = firstRowOf(Schema.Struct({ policy: Schema.parseJson(CapturePolicy) }))

export const make: Effect.Effect<Spool["Type"], ConfigError, SqlClient.SqlClient> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const root = join(yield* allyHome, "spool")

  const isRecording = Effect.map(sql`SELECT 1 FROM recorded_homes WHERE since NOT NULL`, (rows) => rows.length > 0)

  // The link moves under the database's write lock, so that links and commits come in the same order.
  const changing =
    (follows: Effect.Effect<string | undefined, SpoolUnusable>): Change =>
    (change) =>
      Effect.gen(function* () {
        const moved = (yield* isRecording) ? yield* openFreshFolder(root, yield* follows) : undefined
        // A change that fails is undone alone, and the fresh folder gets the policy as it was.
        const outcome = yield* Effect.exit(sql.withTransaction(change))
        const recording = yield* isRecording
        const folder = moved ?? (recording ? yield* openFreshFolder(root) : undefined)
        if (folder !== undefined) {
          const policy = JSON.stringify(yield* policyInTables(sql))
          yield* sql`INSERT INTO spool_folders (name, policy) VALUES (${folder}, ${policy})`
        }
        yield* recording ? linkProgram(root) : closeCurrent(root)
        return outcome
      }).pipe(sql.withTransaction, Effect.uninterruptible, Effect.flatten, Effect.withSpan("Spool.changePolicy"))

  const changePolicy = changing(Effect.succeed(undefined))

  const policyOf = Effect.fn("Spool.policyOf")(function* (folder: string) {
    const found = yield* policyRow(sql`
      SELECT policy FROM spool_folders WHERE name = ${folder} OR substr(name, 1, 32) = ${idsOf(folder).follows ?? null}
      ORDER BY name <> ${folder}`)
    return found?.policy
  })

  const repair = Effect.gen(function* () {
    if (!(yield* isRecording)) return
    const known = yield* sql`SELECT 1 FROM spool_folders WHERE name = ${(yield* currentFolder(root)) ?? null}`
    yield* known.length === 0 ? changePolicy(Effect.void) : linkProgram(root)
  })

  return { root, changePolicy, adoptPolicy: changing(currentFolder(root)), policyOf, repair }
})

export const layer: Layer.Layer<Spool, ConfigError, SqlClient.SqlClient> = Layer.effect(Spool, make)
