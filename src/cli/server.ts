/** `ally server`: the operator's commands. */
import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { DEFAULT_QUOTA_BYTES } from "../cloud/ServerSettings.ts"
import { command, group } from "./command.ts"
import { parsedOption, portOption, switchOption } from "./options.ts"
import { result } from "./output.ts"
import { password } from "./prompts.ts"
import { dataCommands, retentionOption } from "./serverData.ts"
import { chosenDatabase, database } from "./serverDatabase.ts"
import { ServerLauncher } from "./ServerLauncher.ts"
import { shellWord } from "./text.ts"

const DEFAULTS = { host: "127.0.0.1", port: 7410, requestsPerSecond: 500 }

/** A bare number is refused: 5 could mean bytes or gigabytes. */
const bytesOf = (typed: string): number | undefined => {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) *(b|[kmgt](?:i?b)?)$/.exec(typed) ?? []
  return unit === undefined ? undefined : Math.floor(Number(amount) * 1024 ** "bkmgt".indexOf(unit.charAt(0)))
}

const start = command(
  "start",
  "Run the sync server until Ctrl-C",
  {
    // An empty host would listen on every address.
    host: parsedOption(
      "host",
      "HOST",
      `The address to listen on; ${DEFAULTS.host} unless given`,
      "a name or an address",
      (typed) => typed.replace(/^\[(.*)\]$/, "$1") || undefined,
    ),
    port: portOption("port", `${DEFAULTS.port} unless given; 0 picks a free one`),
    database,
    quota: parsedOption(
      "quota",
      "SIZE",
      "The text that one account may store; 5GB unless given",
      "a size such as 500MB or 5GB",
      bytesOf,
    ),
    retention: retentionOption,
    rate: parsedOption(
      "rate-limit",
      "N",
      `Requests a second for one account; ${DEFAULTS.requestsPerSecond} unless given`,
      "a whole number above 0",
      (typed) => (/^[1-9]\d{0,8}$/.test(typed) ? Number(typed) : undefined),
    ),
    behindProxy: switchOption("behind-proxy", "Take each caller's address from X-Forwarded-For"),
  },
  Effect.fn("ally server start")(function* (flags) {
    const options = {
      host: flags.host ?? DEFAULTS.host,
      port: flags.port ?? DEFAULTS.port,
      database: yield* chosenDatabase(flags.database),
      quotaBytes: flags.quota ?? DEFAULT_QUOTA_BYTES,
      retentionDays: flags.retention ?? null,
      requestsPerSecond: flags.rate ?? DEFAULTS.requestsPerSecond,
      behindProxy: flags.behindProxy,
    }
    const advice = "Add a user with `ally server add-user NAME`. Ctrl-C stops the server."
    return yield* (yield* ServerLauncher).serve(options, (url) =>
      result({ url, pid: process.pid }, `The server is running at ${url}\n${advice}`),
    )
  }),
)

const addUser = command(
  "add-user",
  "Make an account that can sign in",
  {
    name: Args.text({ name: "NAME" }),
    passwordStdin: switchOption("password-stdin", "Read the password from stdin"),
    database,
  },
  Effect.fn("ally server add-user")(function* ({ name, passwordStdin, database: flag }) {
    const user = yield* (yield* ServerLauncher).addUser(
      yield* chosenDatabase(flag),
      name,
      yield* password(passwordStdin),
    )
    yield* result(user, `Added ${user.name}, who signs in with \`ally login URL --user ${shellWord(user.name)}\`.`)
  }),
)

export const server = group([start, addUser, ...dataCommands])
