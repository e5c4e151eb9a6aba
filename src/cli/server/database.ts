/** Which database a command of `ally server` works on. */
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { join } from "node:path"
import { allyHome } from "../../sql/home.ts"
import { expandHome, textOption } from "../kit/options.ts"

export const database = textOption("database", "URL", "A SQLite file or a postgres:// URL; also ALLY_DATABASE_URL")

export const chosenDatabase = Effect.fnUntraced(function* (flag: Option.Option<string>) {
  const typed = Option.isSome(flag) ? flag.value : yield* Config.withDefault(Config.string("ALLY_DATABASE_URL"), "")
  return expandHome(typed.trim()) || join(yield* allyHome, "server.db")
})
