/** What the host finds in its own environment, for `ally doctor`. No variable's value leaves the host. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { existsSync } from "node:fs"
import { connect } from "node:net"
import { CodexExecutable } from "../codex/CodexExecutable.ts"
import { CA_VARIABLES, PROXY_ADDRESSES } from "../codex/variables.ts"
import { fingerprints, type HostEnvironment } from "./HostState.ts"

const DEFAULT_PORTS: Readonly<Record<string, number>> = { "http:": 80, "https:": 443 }
const SOCKS_PORT = 1080

const proxyAnswers = (address: string): Effect.Effect<boolean> =>
  Effect.try(() => new URL(address.includes("://") ? address : `http://${address}`)).pipe(
    Effect.flatMap(({ protocol, hostname, port }) =>
      Effect.async<boolean>((resume, signal) => {
        const host = hostname.replace(/^\[|\]$/g, "")
        const socket = connect({ host, port: Number(port || (DEFAULT_PORTS[protocol] ?? SOCKS_PORT)), signal })
        socket.on("error", () => resume(Effect.succeed(false)))
        socket.on("connect", () => (socket.destroy(), resume(Effect.succeed(true))))
      }),
    ),
    Effect.timeout("5 seconds"),
    Effect.orElseSucceed(() => false),
  )

export const inspectEnvironment: Effect.Effect<HostEnvironment, never, CodexExecutable> = Effect.gen(function* () {
  const valueOf = (name: string): string => process.env[name] ?? ""
  const codex = yield* Effect.option((yield* CodexExecutable).locate)
  const deadProxies = yield* Effect.filter(PROXY_ADDRESSES.filter(valueOf), (name) => proxyAnswers(valueOf(name)), {
    negate: true,
    concurrency: "unbounded",
  })
  const isLost = (name: string): boolean => !valueOf(name).split(":").some(existsSync)
  return {
    codex: Option.getOrNull(Option.map(codex, ({ version }) => version)),
    variables: fingerprints(),
    unusable: [...deadProxies, ...CA_VARIABLES.filter(valueOf).filter(isLost)],
  }
})
