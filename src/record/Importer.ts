import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import { join } from "node:path"
import { PlanId } from "../domain/recordIds.ts"
import { Halt } from "../domain/stamping.ts"
import type { DeviceInactive, NotFound, PlanRefused, ShareRefused } from "../protocol/errors.ts"
import type { Plan } from "../protocol/plans.ts"
import { tryLock } from "../sql/fileLock.ts"
import { allyHome } from "../sql/home.ts"
import { firstRowOf } from "../sql/rows.ts"
import { type Account, Accounts, type SignedOut } from "./Accounts.ts"
import { Collector } from "./Collector.ts"
import type { ImportReport, Preview } from "./history/importReports.ts"
import type { ImportScope } from "./history/importScope.ts"
import type { Outcome } from "./history/manifest.ts"
import { Outbox } from "./Outbox.ts"
import { SyncNotEnabled } from "./actions/syncActions.ts"
import { SyncClient } from "./SyncClient.ts"
import type { RoundError } from "./sync/syncRound.ts"
import { type LocalFault, Uploader } from "./Uploader.ts"

/** Another process on this device is importing. */
export class ImportRunning extends Schema.TaggedError<ImportRunning>()("ImportRunning", {}) {}

/** Sync has stopped on this device, and an import does not start it again. */
export class SyncHalted extends Schema.TaggedError<SyncHalted>()("SyncHalted", { halt: Halt }) {}

export type ImportError =
  | (SignedOut | SyncNotEnabled | SyncHalted | ImportRunning)
  | (RoundError | NotFound | DeviceInactive | PlanRefused | ShareRefused | LocalFault)

export interface PreparedImport {
  readonly account: Account
  readonly preview: Preview
  /** What the person must agree to. Null if there is nothing to send, or they agreed before the import was cut short. */
  readonly plan: Plan | null
  /** Confirms the plan, and sends what has no result yet. */
  readonly run: (onProgress: (eventsDone: number) => Effect.Effect<void>) => Effect.Effect<ImportReport, ImportError>
  /** After `run`, what became of each event. */
  readonly outcomes: Stream.Stream<Outcome, SqlError>
}

/** Sends what is in the journal and not on the server, under a consent of its own. */
export class Importer extends Context.Tag("ally/Importer")<
  Importer,
  {
    /**
     * Syncs, then freezes the scope and has the server plan it, or takes up an unfinished import of the same scope.
     * Of the history, the server is told two counts and one hash. No other import starts until the `Scope` closes.
     */
    readonly prepare: (scope: ImportScope) => Effect.Effect<PreparedImport, ImportError, Scope.Scope>
  }
>() {}

/** Every record command builds this service, and only one needs these. */
const tools = Effect.promise(async () => ({
  ...(await import("./history/importReports.ts")),
  ...(await import("./history/manifest.ts")),
}))

const planRow = firstRowOf(Schema.Struct({ plan: PlanId }))

type Needs = SqlClient.SqlClient | Accounts | Collector | Outbox | SyncClient | Uploader

export const make: Effect.Effect<Importer["Type"], ConfigError, Needs> = Effect.gen(function* () {
  const [sql, accounts, collector] = yield* Effect.all([SqlClient.SqlClient, Accounts, Collector])
  const [outbox, uploader, { call }] = yield* Effect.all([Outbox, Uploader, SyncClient])
  const home = yield* allyHome

  const syncing = Effect.fnUntraced(function* (known: Account) {
    const account = yield* accounts.reread(known)
    if (account.device === null) return yield* new SyncNotEnabled()
    return account.halt === null
      ? { ...account, device: account.device }
      : yield* new SyncHalted({ halt: account.halt })
  })

  const prepare = Effect.fn("Importer.prepare")(function* (scope: ImportScope) {
    const { freeze, manifestBacklog, outcomes, previewOf, reportOf } = yield* tools
    if (!(yield* tryLock(join(home, "import.lock")))) return yield* new ImportRunning()
    const before = yield* syncing(yield* accounts.current)
    // What was stopped reaches the server first, and what was deleted elsewhere is learnt.
    yield* collector.drain
    yield* uploader.syncWith(before, Effect.succeed(undefined))
    const account = yield* syncing(before)

    // A pause ends a consent, so the import that it cut short is planned anew.
    const key = JSON.stringify([account.device, account.deviceEpoch, scope.projects, scope.since, scope.team])
    const unfinished = yield* planRow(sql`
      SELECT plan FROM confirmed_import WHERE key = ${key} AND EXISTS (SELECT 1 FROM manifest WHERE result IS NULL)`)
    const manifest = unfinished ? undefined : yield* freeze(sql, account, scope)
    const preview = yield* previewOf(sql, account, scope)
    const { secret } = yield* accounts.collector
    const history = { tasks: preview.tasks, events: preview.events }
    const request = { kind: "import", team: scope.team, device: account.device, secret, history } as const
    const plan =
      manifest === undefined || preview.events === 0
        ? null
        : yield* call(account, (api) => api.plans.prepare({ payload: { ...request, manifest } }))

    const run: PreparedImport["run"] = Effect.fn("Importer.run")(function* (onProgress) {
      if (plan !== null) {
        yield* call(account, (api) => api.plans.confirm({ path: { plan: plan.id }, payload: { hash: plan.hash } }))
        yield* sql`INSERT INTO confirmed_import (key, plan) VALUES (${key}, ${plan.id})`
      }
      const id = plan?.id ?? unfinished?.plan
      if (id !== undefined) {
        yield* uploader.syncWith(account, yield* manifestBacklog(sql, outbox, { account, scope, plan: id }, onProgress))
        if ((yield* sql`SELECT 1 FROM manifest WHERE result IS NULL LIMIT 1`).length > 0) {
          return yield* new SyncHalted({ halt: (yield* accounts.reread(account)).halt ?? "needsResume" })
        }
      }
      return yield* reportOf(sql, account, scope)
    })

    return { account, preview, plan, run, outcomes: outcomes(sql) }
  })

  return { prepare }
})

export const layer: Layer.Layer<Importer, ConfigError, Needs> = Layer.effect(Importer, make)
