import type { PlatformError } from "@effect/platform/Error"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { createHash } from "node:crypto"
import { homedir } from "node:os"
import { basename, dirname, join, relative, resolve } from "node:path"
import {
  type CodexConfigInvalid,
  isSame,
  merge,
  parseConfig,
  printConfig,
  relocate,
  withoutDaemon,
} from "./configToml.ts"
import { readConfig, replaceFile } from "./homeFiles.ts"

/** The home of the Codex that the user runs by hand. */
export const userCodexHome: Config.Config<string> = Config.string("CODEX_HOME").pipe(
  Config.withDefault(""),
  Config.map((home) => (home === "" ? join(homedir(), ".codex") : resolve(home))),
)

export interface Homes {
  readonly from: string
  readonly to: string
}

export interface Refreshed {
  /** Files changed in both homes, relative to `to`. The assistant's version stayed. */
  readonly kept: ReadonlyArray<string>
}

type HomeEffect<A> = Effect.Effect<A, CodexConfigInvalid | PlatformError, FileSystem.FileSystem>

/** All that is copied besides config.toml. `rules` holds the commands that the user allows and forbids. */
const COPIED = ["AGENTS.md", "AGENTS.override.md", "rules", "skills"]
/** Codex installs `.system` skills into every home itself. */
const SKIPPED = new Set([".system", ".git"])

/** What was last taken from the user's home, by which a later change there is told from one made here. */
const TAKEN_FILE = "ally-seed.json"
const Taken = Schema.parseJson(
  Schema.Struct({ config: Schema.String, digests: Schema.Record({ key: Schema.String, value: Schema.String }) }),
)

const orAbsent = <A, R>(effect: Effect.Effect<A, PlatformError, R>): Effect.Effect<A | undefined, PlatformError, R> =>
  Effect.catchIf(
    effect,
    (error) => error._tag === "SystemError" && error.reason === "NotFound",
    () => Effect.succeed(undefined),
  )

interface SourceFile {
  readonly name: string
  readonly realPath: string
}

/** Links are followed, since set-ups are often linked in from elsewhere; dead and circular ones are passed over. */
const filesUnder: (
  home: string,
  name: string,
  ancestors: ReadonlyArray<string>,
) => Effect.Effect<Array<SourceFile>, PlatformError, FileSystem.FileSystem> = Effect.fnUntraced(
  function* (home, name, ancestors) {
    const fs = yield* FileSystem.FileSystem
    const realPath = yield* orAbsent(fs.realPath(join(home, name)))
    if (realPath === undefined || ancestors.includes(realPath) || SKIPPED.has(basename(name))) return []
    const { type } = yield* fs.stat(realPath)
    if (type !== "Directory") return type === "File" ? [{ name, realPath }] : []
    const children = yield* Effect.forEach(yield* fs.readDirectory(realPath), (child) =>
      filesUnder(home, join(name, child), [...ancestors, realPath]),
    )
    return children.flat()
  },
)

const digestOf = Effect.fnUntraced(function* (path: string) {
  const bytes = yield* orAbsent((yield* FileSystem.FileSystem).readFile(path))
  return bytes && createHash("sha256").update(bytes).digest("hex")
})

const takeFiles = Effect.fn("takeFiles")(function* (
  { from, to }: Homes,
  files: ReadonlyArray<SourceFile>,
  taken: Readonly<Record<string, string>>,
) {
  const fs = yield* FileSystem.FileSystem
  const digests: Record<string, string> = {}
  const kept: Array<string> = []
  for (const name of new Set([...files.map((file) => file.name), ...Object.keys(taken)])) {
    const [source, copy] = [join(from, name), join(to, name)]
    const [user, own] = [yield* digestOf(source), yield* digestOf(copy)]
    if (user !== undefined) digests[name] = user
    if (user === taken[name] || user === own) continue
    if (own !== undefined && own !== taken[name]) {
      kept.push(name)
      continue
    }
    yield* fs.remove(copy, { force: true })
    if (user === undefined) continue
    yield* fs.makeDirectory(dirname(copy), { recursive: true, mode: 0o700 })
    yield* fs.copyFile(source, copy)
  }
  return { digests, kept }
})

/** Where the copy of a skill lies, so that a skill switched off by its path stays off. */
const skillCopy =
  ({ from, to }: Homes, files: ReadonlyArray<SourceFile>) =>
  (setting: string): string => {
    const path = setting.replace(/^~(?=\/)/, homedir())
    const name = files.find((file) => file.realPath === path)?.name ?? relative(from, path)
    return name.startsWith("skills/") ? join(to, name) : setting
  }

/**
 * Takes in what the user changed in `from` since the last time, and keeps what was written in `to` meanwhile. The first
 * refresh makes the home: from the user's set-up, never from their login or threads.
 */
export const refreshHome: (homes: Homes) => HomeEffect<Refreshed> = Effect.fn("refreshHome")(function* (homes: Homes) {
  const fs = yield* FileSystem.FileSystem
  const { from, to } = homes
  const realFrom = yield* orAbsent(fs.realPath(from))
  if (realFrom !== undefined && realFrom === (yield* orAbsent(fs.realPath(to)))) return { kept: [] }

  const takenPath = join(to, TAKEN_FILE)
  // Without that record every setting of the user's counts as new, which loses nothing of the assistant's alone.
  const taken = yield* fs.readFileString(takenPath).pipe(
    Effect.flatMap(Schema.decode(Taken)),
    Effect.orElseSucceed(() => ({ config: "", digests: {} })),
  )
  const files = (yield* Effect.forEach(COPIED, (name) => filesUnder(from, name, realFrom ? [realFrom] : []))).flat()
  const user = relocate(yield* readConfig(from), from, skillCopy(homes, files))
  const own = yield* readConfig(to)
  const config = withoutDaemon(merge(yield* parseConfig(takenPath, taken.config), user, own))

  yield* fs.makeDirectory(to, { recursive: true, mode: 0o700 })
  if (!isSame(config, own)) yield* replaceFile(join(to, "config.toml"), printConfig(config))
  const { digests, kept } = yield* takeFiles(homes, files, taken.digests)
  yield* replaceFile(takenPath, Schema.encodeSync(Taken)({ config: printConfig(user), digests }))
  return { kept }
})
