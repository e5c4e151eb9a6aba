/** The options of `ally server start` that say who can reach it, and how. */
import type * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import { parseNetworks } from "../../cloud/http/networks.ts"
import { isLoopback } from "../../domain/serverAddress.ts"
import type { ServeOptions } from "../../cloud/http/serve.ts"
import { WrongUsage } from "../kit/command.ts"
import { parsedOption, pathOption, portOption } from "../kit/options.ts"

const DEFAULTS = { host: "127.0.0.1", port: 7410, drainSeconds: 5 }

// An empty host would listen on every address.
const hostOption = (name: string, description: string) =>
  parsedOption(
    name,
    "HOST",
    `${description}; ${DEFAULTS.host} unless given`,
    "a name or an address",
    (typed) => typed.replace(/^\[(.*)\]$/, "$1") || undefined,
  )

export const networkOptions = {
  host: hostOption("host", "The address to listen on"),
  port: portOption("port", `The port to listen on; ${DEFAULTS.port} unless given, and 0 picks a free one`),
  cert: pathOption("tls-cert", "FILE", "Serve HTTPS with this certificate, which is read again when it changes"),
  key: pathOption("tls-key", "FILE", "The certificate's private key"),
  proxies: parsedOption(
    "trusted-proxy",
    "LIST",
    "The reverse proxies whose X-Forwarded-For and X-Forwarded-Proto are believed",
    "the proxies' own IP addresses or ranges, such as 127.0.0.1,10.1.0.0/16",
    parseNetworks,
  ),
  drain: parsedOption(
    "drain",
    "SECONDS",
    `How long to go on serving once told to stop; ${DEFAULTS.drainSeconds} behind a proxy, otherwise 0`,
    "a number of seconds below 1000",
    (typed) => (/^\d{1,3}(\.\d+)? *s?$/.test(typed) ? Number.parseFloat(typed) : undefined),
  ),
  metricsPort: portOption("metrics-port", "Serve Prometheus metrics on this port"),
  metricsHost: hostOption("metrics-host", "The address for metrics"),
}

export const networkSettings: (
  flags: Command.Command.ParseConfig<typeof networkOptions>,
) => Effect.Effect<Omit<ServeOptions, "requestsPerSecond">, WrongUsage> = Effect.fnUntraced(function* (flags) {
  const { host = DEFAULTS.host, port = DEFAULTS.port, cert, key, proxies, metricsPort, metricsHost } = flags
  const tls = cert && key ? { cert, key } : undefined
  if (!tls && (cert || key)) {
    return yield* new WrongUsage({ problem: "--tls-cert and --tls-key go together" })
  }
  if (!isLoopback(host) && !tls && !proxies) {
    return yield* new WrongUsage({
      problem: `On ${host}, passwords and work would cross the network unencrypted. Add --tls-cert and --tls-key, or name a proxy that has TLS with --trusted-proxy`,
    })
  }
  if (metricsHost !== undefined && metricsPort === undefined) {
    return yield* new WrongUsage({ problem: "--metrics-host needs --metrics-port" })
  }
  return {
    host,
    port,
    tls,
    trustedProxies: proxies ?? [],
    drainSeconds: flags.drain ?? (proxies ? DEFAULTS.drainSeconds : 0),
    metrics: metricsPort === undefined ? undefined : { host: metricsHost ?? DEFAULTS.host, port: metricsPort },
  }
})
