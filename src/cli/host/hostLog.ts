/** The log of a host in the background, which is where its stderr goes. */
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Option from "effect/Option"
import { copyFileSync, statSync, truncateSync } from "node:fs"
import { join } from "node:path"

const LIMIT_BYTES = 5_000_000

export const hostLogIn = (home: string): string => join(home, "host.log")

// Copied and not renamed, since stderr stays with the file that it was opened on. A full disk must not stop the host.
const rotate = Option.liftThrowable((log: string): void => {
  if (statSync(log).size <= LIMIT_BYTES) return
  copyFileSync(log, `${log}.old`)
  truncateSync(log)
})

/** Looks at the log's size first, and then with every line that `work` logs. */
export const rotatingLog =
  (home: string) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
    const look = (): void => void rotate(hostLogIn(home))
    return Effect.zipRight(Effect.sync(look), Effect.provide(work, Logger.add(Logger.make(look))))
  }
