import * as FileSystem from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Config from "effect/Config"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Order from "effect/Order"
import * as Schema from "effect/Schema"
import * as SynchronizedRef from "effect/SynchronizedRef"
import { delimiter, resolve } from "node:path"
import { expandHome } from "../sql/home.ts"
import { capture, type NotRunnable, runInTerminal } from "./subprocess.ts"

const MINIMUM_VERSION: string = "0.177.0"
export const TESTED_VERSION: string = "0.177.4"

export class CodexMissing extends Schema.TaggedError<CodexMissing>()("CodexMissing", {
  /** What was looked for: `codex`, or the value of ALLY_CODEX. */
  command: Schema.String,
  /** Present when a file was found that does not run as Codex. */
  detail: Schema.optional(Schema.String),
}) {}

export class CodexTooOld extends Schema.TaggedError<CodexTooOld>()("CodexTooOld", {
  path: Schema.String,
  version: Schema.String,
  minimum: Schema.String,
}) {}

export interface CodexInstall {
  readonly path: string
  readonly version: string
  /** Whether Ally's tests run on this very version. */
  readonly tested: boolean
}

export class CodexExecutable extends Context.Tag("ally/CodexExecutable")<
  CodexExecutable,
  {
    /** The Codex installed now. Cheap to repeat: it is asked its version again only when it may have changed. */
    readonly locate: Effect.Effect<CodexInstall, CodexMissing | CodexTooOld>
    /** Runs `codex login` for `home` in this terminal, with its talk on stderr, and gives its exit code. */
    readonly login: (home: string) => Effect.Effect<number, CodexMissing | CodexTooOld>
  }
>() {}

/** This process's environment, with Codex pointed at `home`. */
export const codexEnv = (home: string): NodeJS.ProcessEnv => ({ ...process.env, CODEX_HOME: home })

/** Words a failure to start the file at `path`. */
export const asMissing =
  (path: string) =>
  ({ detail }: NotRunnable): CodexMissing =>
    new CodexMissing({ command: path, detail })

// A version manager's shim stays the same file through an upgrade, so an answer is not trusted for ever.
const RECHECK_AFTER = Duration.toMillis("5 minutes")

interface Probe {
  readonly fingerprint: string
  readonly at: number
  readonly version: string
}

const byRelease: Order.Order<string> = Order.mapInput(Order.array(Order.number), (version) =>
  version.split(".", 3).map((part) => Number.parseInt(part, 10)),
)

const askVersion = Effect.fn("CodexExecutable.askVersion")(function* (path: string) {
  const { stdout, stderr } = yield* Effect.mapError(capture(path, ["--version"]), asMissing(path))
  const version = /^codex\S* (\d+\.\d+\.\d+\S*)/m.exec(stdout)?.[1]
  if (version !== undefined) return version
  const detail = /^(?:\w*Error\b|env:).*/m.exec(stderr)?.[0] ?? "it does not report a Codex version"
  return yield* new CodexMissing({ command: path, detail })
})

export const make: Effect.Effect<CodexExecutable["Type"], never, FileSystem.FileSystem> = Effect.gen(function* () {
  const fs = yield* FileSystem.FileSystem
  const setting = (name: string): Effect.Effect<string> => Effect.orElseSucceed(Config.string(name), () => "")
  const command = (yield* setting("ALLY_CODEX")).trim() || "codex"
  const folders = (yield* setting("PATH")).split(delimiter).filter((folder) => folder !== "")
  const candidates = command.includes("/")
    ? [resolve(expandHome(command))]
    : folders.map((folder) => resolve(folder, command))
  const lastProbe = yield* SynchronizedRef.make(Option.none<Probe>())

  const find = Effect.gen(function* () {
    for (const path of candidates) {
      // `stat` follows links, so it sees the file that npm replaces behind an unchanged link.
      const file = Option.getOrUndefined(yield* Effect.option(fs.stat(path)))
      if (file?.type === "File" && (file.mode & 0o111) !== 0) {
        return { path, fingerprint: JSON.stringify([path, file.ino, String(file.size), file.mtime, file.birthtime]) }
      }
    }
    return yield* new CodexMissing({ command })
  })

  const locate = Effect.gen(function* () {
    const { path, fingerprint } = yield* find
    const now = yield* Clock.currentTimeMillis
    const { version } = yield* SynchronizedRef.modifyEffect(lastProbe, (last) =>
      Option.filter(last, (probe) => probe.fingerprint === fingerprint && now - probe.at < RECHECK_AFTER).pipe(
        Effect.orElse(() => Effect.map(askVersion(path), (version): Probe => ({ fingerprint, at: now, version }))),
        Effect.map((probe) => [probe, Option.some(probe)] as const),
      ),
    )
    if (Order.lessThan(byRelease)(version, MINIMUM_VERSION)) {
      return yield* new CodexTooOld({ path, version, minimum: MINIMUM_VERSION })
    }
    return { path, version, tested: version === TESTED_VERSION }
  }).pipe(Effect.withSpan("CodexExecutable.locate"))

  const login = Effect.fn("CodexExecutable.login")(function* (home: string) {
    const { path } = yield* locate
    return yield* Effect.mapError(
      runInTerminal(path, ["login"], { env: codexEnv(home), output: "stderr" }),
      asMissing(path),
    )
  })

  return { locate, login }
})

export const layer: Layer.Layer<CodexExecutable, never, FileSystem.FileSystem> = Layer.effect(CodexExecutable, make)
