import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { randomBytes, scrypt } from "node:crypto"
import { passwordAsMeant } from "../domain/credentials.ts"
import { sameSecret } from "../domain/digest.ts"

// One of OWASP's equivalent settings, at 32 MiB a hash. Each stored hash names them, so that they can be raised.
const COST = { N: 2 ** 15, r: 8, p: 3, maxmem: 64 * 1024 ** 2 }
const SCHEME = `scrypt,${COST.N},${COST.r},${COST.p}`

const hashWith = (password: Redacted.Redacted, salt: string): Effect.Effect<string> =>
  Effect.async((resume) => {
    scrypt(passwordAsMeant(Redacted.value(password)), salt, 32, COST, (error, key) =>
      resume(error ? Effect.die(error) : Effect.succeed(`${SCHEME}:${salt}:${key.toString("hex")}`)),
    )
  })

export const hashPassword = (password: Redacted.Redacted): Effect.Effect<string> =>
  Effect.suspend(() => hashWith(password, randomBytes(16).toString("hex")))

/** Takes as long when there is no stored hash, so that timing does not tell which names exist. */
export const passwordFits = (password: Redacted.Redacted, stored = ""): Effect.Effect<boolean> =>
  Effect.map(hashWith(password, stored.split(":")[1] ?? ""), (hash) => sameSecret(hash, stored))
