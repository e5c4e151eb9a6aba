/** The environment variables that Codex and the host depend on. */
import type { PlatformError } from "@effect/platform/Error"
import type * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { parseEnv } from "node:util"
import type { CodexConfigInvalid } from "./configToml.ts"
import { bytesIfPresent, readConfig } from "./homeFiles.ts"

const inBothCases = (...names: ReadonlyArray<string>) => names.flatMap((name) => [name, name.toLowerCase()])

export const PROXY_ADDRESSES: ReadonlyArray<string> = inBothCases("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")
export const PROXY_VARIABLES: ReadonlyArray<string> = [...PROXY_ADDRESSES, ...inBothCases("NO_PROXY")]
export const CA_VARIABLES: ReadonlyArray<string> = [
  "CODEX_CA_CERTIFICATE",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "NODE_EXTRA_CA_CERTS",
]

const tableOf = <A>(value: Schema.Schema<A>) => Schema.optional(Schema.Record({ key: Schema.String, value }))
const text = Schema.optional(Schema.String)

const decodeConfig = Schema.decodeUnknownOption(
  Schema.Struct({
    model_provider: text,
    profile: text,
    profiles: tableOf(Schema.Struct({ model_provider: text })),
    model_providers: tableOf(Schema.Struct({ env_key: text, env_http_headers: tableOf(Schema.String) })),
    mcp_servers: tableOf(
      Schema.Struct({
        bearer_token_env_var: text,
        env_http_headers: tableOf(Schema.String),
        env_vars: Schema.optional(Schema.Array(Schema.Unknown)),
      }),
    ),
  }),
)

export interface HomeVariables {
  /** The variable without which the home's provider refuses every turn. None if the home's `.env` sets it. */
  readonly providerKey: string | undefined
  /** Every variable that config.toml names for a provider or an MCP server. */
  readonly named: ReadonlyArray<string>
}

export const variablesOf: (
  home: string,
) => Effect.Effect<HomeVariables, CodexConfigInvalid | PlatformError, FileSystem.FileSystem> = Effect.fn("variablesOf")(
  function* (home) {
    // Codex refuses a config of another shape, and says why.
    const config = Option.getOrUndefined(decodeConfig(yield* readConfig(home)))
    const { model_provider, profile = "", profiles = {}, model_providers = {}, mcp_servers = {} } = config ?? {}
    const key = model_providers[profiles[profile]?.model_provider ?? model_provider ?? ""]?.env_key
    const dotEnv = parseEnv((yield* bytesIfPresent(join(home, ".env")))?.toString() ?? "")
    const [providers, servers] = [Object.values(model_providers), Object.values(mcp_servers)]
    const named = [
      ...providers.map(({ env_key }) => env_key),
      ...servers.flatMap(({ bearer_token_env_var, env_vars = [] }) => [bearer_token_env_var, ...env_vars]),
      ...[...providers, ...servers].flatMap(({ env_http_headers = {} }) => Object.values(env_http_headers)),
    ]
    return {
      providerKey: key !== undefined && key in dotEnv ? undefined : key,
      named: named.filter((name) => typeof name === "string"),
    }
  },
)
