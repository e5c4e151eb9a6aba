/** The limit on wrong passwords. It is counted in the database, so it holds across replicas and restarts. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { digest } from "../domain/digest.ts"
import { RateLimited } from "../protocol/errors.ts"
import { rowsOf } from "../sql/rows.ts"
import type { Query } from "./repo/scopes.ts"

/** What is typed as a name may be a password. */
const keyOf = (name: string): string => digest(`ally guess ${name}`)

/** One address runs out long before a name does, so that it cannot lock the name's owner out. */
const limitsOn = (name: string, address: string) => [
  { key: `${keyOf(name)} ${digest(address)}`, burst: 10, everyMs: 60_000 },
  { key: digest(address), burst: 50, everyMs: 6000 },
  { key: keyOf(name), burst: 50, everyMs: 12_000 },
]

const guessRows = rowsOf(Schema.Struct({ id: Schema.String, fullAt: Schema.Number }))

/** A row says when its key has all its guesses again. */
export const takeGuess: (name: string, address: string) => Query<void, RateLimited> = Effect.fnUntraced(
  function* (name, address) {
    const sql = yield* SqlClient.SqlClient
    const now = yield* Clock.currentTimeMillis
    const limits = limitsOn(name, address).map((limit) => ({
      ...limit,
      latest: now + (limit.burst - 1) * limit.everyMs,
    }))
    // Read first, so that a flood of refused guesses writes nothing.
    const rows = yield* guessRows(sql`SELECT * FROM guesses WHERE id IN ${sql.in(limits.map(({ key }) => key))}`)
    const waits = limits.map(({ key, latest }) => (rows.find(({ id }) => id === key)?.fullAt ?? now) - latest)
    if (Math.max(...waits) > 0) return yield* new RateLimited({ retryAfterMs: Math.max(...waits) })

    // The half step allows for a guess that read the clock later, and got here first.
    for (const { key, everyMs, latest } of limits) {
      const taken = yield* sql`
        INSERT INTO guesses (id, full_at) VALUES (${key}, ${now + everyMs})
        ON CONFLICT (id) DO UPDATE
        SET full_at = CASE WHEN guesses.full_at > ${now} THEN guesses.full_at + ${everyMs} ELSE excluded.full_at END
        WHERE guesses.full_at < ${latest + everyMs / 2} RETURNING id`
      if (taken.length === 0) return yield* new RateLimited({ retryAfterMs: everyMs })
    }
    yield* sql`DELETE FROM guesses WHERE full_at <= ${now}`
  },
)

/** The password was right, so the guess does not count. */
export const returnGuess: (name: string, address: string) => Query<void> = Effect.fnUntraced(function* (name, address) {
  const sql = yield* SqlClient.SqlClient
  for (const { key, everyMs } of limitsOn(name, address)) {
    yield* sql`UPDATE guesses SET full_at = full_at - ${everyMs} WHERE id = ${key}`
  }
})

export const forgetGuesses = (name: string): Query<unknown> =>
  Effect.flatMap(SqlClient.SqlClient, (sql) => sql`DELETE FROM guesses WHERE id LIKE ${`${keyOf(name)}%`}`)
