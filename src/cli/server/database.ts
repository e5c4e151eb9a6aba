/** Which database a command of `ally server` works on. */
import * as Config from "effect/Config"
import type { ConfigError } from "effect/ConfigError"
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { allyHome, expandHome } from "../../sql/home.ts"
import { type Optional, textOption } from "../kit/options.ts"

export const database: Optional<string> = textOption(
  "database",
  "URL",
  "A SQLite file or a postgres:// URL; else ALLY_DATABASE_URL, else server.db in Ally's home",
)

export const chosenDatabase: (flag: string | undefined) => Effect.Effect<string, ConfigError> = Effect.fnUntraced(
  function* (flag) {
    const typed = flag ?? (yield* Config.withDefault(Config.string("ALLY_DATABASE_URL"), ""))
    return expandHome(typed.trim()) || join(yield* allyHome, "server.db")
  },
)
