/** A certificate and its key, which may be renewed while the server runs. */
import * as Effect from "effect/Effect"
import * as Metric from "effect/Metric"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { createPrivateKey, X509Certificate } from "node:crypto"
import { readFile } from "node:fs/promises"
import { createServer, type Server, type ServerOptions } from "node:https"
import { certificateExpiry } from "../telemetry/metrics.ts"

export interface TlsFiles {
  readonly cert: string
  readonly key: string
}

export class UnusableCertificate extends Schema.TaggedError<UnusableCertificate>()("UnusableCertificate", {
  file: Schema.String,
  problem: Schema.Literal("unreadable", "noCertificate", "noKey", "otherKey"),
}) {}

const read = (file: string): Effect.Effect<string, UnusableCertificate> =>
  Effect.tryPromise({
    try: () => readFile(file, "utf8"),
    catch: () => new UnusableCertificate({ file, problem: "unreadable" }),
  })

const parse = <A>(file: string, problem: UnusableCertificate["problem"], attempt: () => A) =>
  Effect.try({ try: attempt, catch: () => new UnusableCertificate({ file, problem }) })

/** Files are compared rather than watched, as a renewal often swaps a link or a whole folder. */
const LOOK_EVERY = "2 seconds"

export const createTlsServer: (
  files: TlsFiles,
  options: ServerOptions,
) => Effect.Effect<Server, UnusableCertificate, Scope.Scope> = Effect.fnUntraced(function* (files, options) {
  const server = createServer(options)
  let inUse: string | undefined
  let complaint: string | undefined

  const load = Effect.gen(function* () {
    const [cert, key] = [yield* read(files.cert), yield* read(files.key)]
    if (cert + key === inUse) return
    const leaf = yield* parse(files.cert, "noCertificate", () => new X509Certificate(cert))
    if (!leaf.checkPrivateKey(yield* parse(files.key, "noKey", () => createPrivateKey(key)))) {
      return yield* new UnusableCertificate({ file: files.key, problem: "otherKey" })
    }
    yield* parse(files.cert, "noCertificate", () => server.setSecureContext({ cert, key }))
    inUse = cert + key
    const expires = new Date(leaf.validTo)
    yield* Metric.set(certificateExpiry, expires.getTime() / 1000)
    yield* Effect.annotateLogs(Effect.logInfo("certificate loaded"), "expires", expires.toISOString())
  })

  const complainOnce = ({ file, problem }: UnusableCertificate): Effect.Effect<void> => {
    if (complaint === file + problem) return Effect.void
    complaint = file + problem
    return Effect.annotateLogs(Effect.logWarning("keeping the last certificate"), { file, problem })
  }

  yield* load
  yield* Effect.delay(load, LOOK_EVERY).pipe(
    Effect.tap(() => void (complaint = undefined)),
    Effect.catchAll(complainOnce),
    Effect.forever,
    Effect.forkScoped,
  )
  return server
})
