/** `ally server`: the operator's commands. */
import * as Effect from "effect/Effect"
import type { Urls } from "../../cloud/http/serve.ts"
import { DEFAULT_QUOTA_BYTES } from "../../cloud/ServerSettings.ts"
import { command, group } from "../kit/command.ts"
import { numberOption, parsedOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { dataCommands } from "./data.ts"
import { chosenDatabase, database } from "./database.ts"
import { networkOptions, networkSettings } from "./network.ts"
import { ServerLauncher } from "./ServerLauncher.ts"
import { userCommands } from "./users.ts"

const REQUESTS_PER_SECOND = 500

/** A bare number is refused: 5 could mean bytes or gigabytes. */
const bytesOf = (typed: string): number | undefined => {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) *(b|[kmgt](?:i?b)?)$/.exec(typed) ?? []
  return unit === undefined ? undefined : Math.floor(Number(amount) * 1024 ** "bkmgt".indexOf(unit.charAt(0)))
}

/** A bare number is refused, since a wrong guess at its unit would delete records. */
const retention = parsedOption(
  "retention",
  "DAYS",
  "Remove events this long after they arrive, such as 90d; kept until deleted unless given",
  "a number of days, such as 90d",
  (typed) => Number(/^([1-9]\d{0,4}) *(?:d|days?|天)$/.exec(typed)?.[1]) || undefined,
)

const start = command(
  "start",
  "Run the sync server until Ctrl-C",
  {
    ...networkOptions,
    database,
    quota: parsedOption(
      "quota",
      "SIZE",
      "The text that one account may store; 5GB unless given",
      "a size such as 500MB or 5GB",
      bytesOf,
    ),
    retention,
    rate: numberOption(
      "rate-limit",
      1,
      1_000_000_000,
      `Requests a second for one account; ${REQUESTS_PER_SECOND} unless given`,
    ),
  },
  Effect.fn("ally server start")(function* (flags) {
    const options = {
      ...(yield* networkSettings(flags)),
      database: yield* chosenDatabase(flags.database),
      quotaBytes: flags.quota ?? DEFAULT_QUOTA_BYTES,
      retentionDays: flags.retention ?? null,
      requestsPerSecond: flags.rate ?? REQUESTS_PER_SECOND,
    }
    const advice = "Add a user with `ally server add-user NAME`. Ctrl-C stops the server."
    const announce = (urls: Urls) =>
      result({ ...urls, pid: process.pid }, `The server is running at ${urls.url}\n${advice}`)
    // A signal is the ordinary way to stop, and a supervisor takes any other code for a crash.
    return yield* Effect.onInterrupt((yield* ServerLauncher).serve(options, announce), () =>
      Effect.sync(() => void (process.exitCode = 0)),
    )
  }),
)

export const server = group([start, ...userCommands, ...dataCommands])
