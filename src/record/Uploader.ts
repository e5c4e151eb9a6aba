import type * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { join } from "node:path"
import { checksInUnasked, type Obstacle } from "../domain/syncState.ts"
import type { DatabaseUnreadable } from "../sql/errors.ts"
import { tryLock } from "../sql/fileLock.ts"
import { allyHome } from "../sql/home.ts"
import { type Account, Accounts } from "./Accounts.ts"
import { Collector } from "./Collector.ts"
import { Intents } from "./Intents.ts"
import type { Outbox } from "./Outbox.ts"
import type { Spool, SpoolUnusable } from "./Spool.ts"
import type { SyncClient } from "./SyncClient.ts"
import { type Backlog, delayAskedBy, makeSyncRound, type RoundError } from "./sync/syncRound.ts"

export type LocalFault = SpoolUnusable | DatabaseUnreadable | SqlError

/** Talks to the server for this device. One process at a time does, and the others wait their turn. */
export class Uploader extends Context.Tag("ally/Uploader")<
  Uploader,
  {
    /**
     * Takes in the spool, has the server confirm what was stopped, then sends events until the outbox is empty or
     * blocked. What blocked it is noted as the account's last error. Gives the accounts that it worked for.
     */
    readonly sync: Effect.Effect<ReadonlyArray<Account>, LocalFault>
    /** Syncs one account, and sends `backlog` whenever its outbox is empty. It fails with whatever blocks it. */
    readonly syncWith: (account: Account, backlog: Backlog) => Effect.Effect<void, RoundError | LocalFault>
    /** Ends the account's halt, and accepts a restored server as it is. It sends no events. */
    readonly resume: (account: Account) => Effect.Effect<void, RoundError | LocalFault>
    /** For an account that is being left: has its intents confirmed and frees its lease, if the server answers. */
    readonly leave: (account: Account) => Effect.Effect<void, LocalFault>
  }
>() {}

const obstacleOf = (error: RoundError): Obstacle => {
  switch (error._tag) {
    case "InvalidRequest":
    case "RequestTooLarge":
      return "UnexpectedAnswer"
    default:
      return error._tag
  }
}

const isLocal = (error: RoundError | LocalFault): error is LocalFault =>
  error._tag === "SqlError" || error._tag === "SpoolUnusable" || error._tag === "DatabaseUnreadable"

type Needs = SqlClient.SqlClient | Accounts | Collector | Intents | Outbox | Spool | SyncClient

export const make: Effect.Effect<Uploader["Type"], ConfigError, Needs> = Effect.gen(function* () {
  const [accounts, collector, intents] = yield* Effect.all([Accounts, Collector, Intents])
  const home = yield* allyHome
  const round = yield* makeSyncRound(home)

  const alone = <E>(work: Effect.Effect<void, E>): Effect.Effect<void, E | DatabaseUnreadable> =>
    Effect.scoped(Effect.tap(tryLock(join(home, "uploader.lock")), (held) => (held ? work : Effect.void))).pipe(
      Effect.repeat({ until: (held) => held, schedule: Schedule.spaced("100 millis") }),
      Effect.asVoid,
    )

  /** Runs `work` under the lock, and notes how it went. */
  const attempt = (account: Account, work: Effect.Effect<void, RoundError | LocalFault>) =>
    Effect.tapBoth(work, {
      onSuccess: () => accounts.noteFailure(account, null),
      onFailure: (error) =>
        isLocal(error)
          ? Effect.void
          : Effect.flatMap(Clock.currentTimeMillis, (at) =>
              accounts.noteFailure(account, { code: obstacleOf(error), at, retryAfterMs: delayAskedBy(error) }),
            ),
    }).pipe(alone)

  const unlessBlocked = Effect.catchAll((error: RoundError | LocalFault) =>
    isLocal(error) ? Effect.fail(error) : Effect.void,
  )

  const hasWork = (account: Account): Effect.Effect<boolean, SqlError> =>
    Effect.map(
      intents.waiting(account),
      (waiting) =>
        account.token !== null &&
        (waiting.length > 0 || (account.active && account.device !== null && checksInUnasked(account.halt))),
    )

  const sync = Effect.gen(function* () {
    yield* collector.drain
    const busy = yield* Effect.filter(yield* accounts.all, hasWork)
    // An account that was left, perhaps on a server that is gone, must not keep the active one waiting.
    for (const account of busy.toSorted((a, b) => Number(b.active) - Number(a.active))) {
      yield* unlessBlocked(attempt(account, account.active ? round.sync(account) : round.leave(account)))
    }
    return yield* Effect.forEach(busy, accounts.reread)
  }).pipe(Effect.withSpan("Uploader.sync"))

  const syncWith = Effect.fn("Uploader.syncWith")((account: Account, backlog: Backlog) =>
    attempt(account, round.sync(account, backlog)),
  )

  const resume = Effect.fn("Uploader.resume")((account: Account) => attempt(account, round.resume(account)))

  const leave = Effect.fn("Uploader.leave")((account: Account) => unlessBlocked(attempt(account, round.leave(account))))

  return { sync, syncWith, resume, leave }
})

export const layer: Layer.Layer<Uploader, ConfigError, Needs> = Layer.effect(Uploader, make)
