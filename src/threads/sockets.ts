import type { ConfigError } from "effect/ConfigError"
import * as Effect from "effect/Effect"
import { lstatSync, mkdirSync, realpathSync } from "node:fs"
import { join } from "node:path"
import { SocketUnavailable } from "../codex/listen.ts"
import { digest } from "../domain/digest.ts"
import type { AssistantName } from "../domain/ids.ts"
import { rootReason } from "../sql/errors.ts"
import { allyHome } from "../sql/home.ts"

export interface Sockets {
  readonly folder: string
  readonly host: string
  readonly relay: (assistant: AssistantName) => string
  readonly appServer: (assistant: AssistantName) => string
}

// A socket's whole path must fit in about 100 bytes, and a file's name here takes up to 20.
const MAX_FOLDER_BYTES = 78

const shortDigest = (text: string): string => digest(text).slice(0, 12)

/** Where this `ALLY_HOME` keeps its sockets: in itself, or under /tmp when its path is too long for that. */
export const sockets: Effect.Effect<Sockets, SocketUnavailable | ConfigError> = Effect.flatMap(allyHome, (home) =>
  Effect.try({
    try: (): Sockets => {
      mkdirSync(home, { recursive: true, mode: 0o700 })
      const inside = join(realpathSync(home), "run")
      const folder = Buffer.byteLength(inside) <= MAX_FOLDER_BYTES ? inside : `/tmp/ally-${shortDigest(inside)}`
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      const found = lstatSync(folder)
      if (!found.isDirectory() || found.uid !== process.getuid?.() || (found.mode & 0o077) !== 0) {
        throw new Error(`${folder} is not a private folder of yours`)
      }
      return {
        folder,
        host: join(folder, "host.sock"),
        relay: (assistant) => join(folder, `${shortDigest(assistant)}.relay`),
        appServer: (assistant) => join(folder, `${shortDigest(assistant)}.codex`),
      }
    },
    catch: (error) => new SocketUnavailable({ path: home, reason: rootReason(error) }),
  }),
)
