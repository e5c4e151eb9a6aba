/** Adds Ally's hooks to a Codex home and takes them out, leaving every other hook as trusted as it was. */
import type { PlatformError } from "@effect/platform/Error"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { isDeepStrictEqual } from "node:util"
import type { CodexStartFailed } from "./appServer.ts"
import type { CodexClient } from "./CodexClient.ts"
import type { CodexExecutable, CodexMissing, CodexTooOld } from "./CodexExecutable.ts"
import type { CodexConfigInvalid } from "./configToml.ts"
import type { CodexError } from "./errors.ts"
import { bytesIfPresent, replaceFile } from "./homeFiles.ts"
import * as File from "./hooksFile.ts"
import { HOOKED_EVENTS } from "./hooksLine.ts"
import { codexIn } from "./temporaryServer.ts"

/** Codex does not load the hooks: they are switched off in that home, or it refuses something else in the file. */
export class HooksNotLoaded extends Schema.TaggedError<HooksNotLoaded>()("HooksNotLoaded", {
  path: Schema.String,
  reason: Schema.NullOr(Schema.String),
}) {}

export type HooksError =
  | (File.HooksFileBroken | HooksNotLoaded | CodexConfigInvalid | PlatformError)
  | (CodexMissing | CodexTooOld | CodexStartFailed | CodexError)

type HooksEffect<A> = Effect.Effect<A, HooksError, CodexExecutable | FileSystem.FileSystem>

const backupOf = (path: string): string => `${path}.before-ally`

const listHooks = Effect.fnUntraced(function* (codex: CodexClient, home: string, path: string) {
  const { data } = yield* codex.request("hooks/list", { cwds: [home] })
  return {
    hooks: data.flatMap(({ hooks }) => hooks).filter(({ key }) => key.startsWith(`${path}:`)),
    complaint: data.flatMap(({ warnings }) => warnings).find((warning) => warning.includes("failed to parse")) ?? null,
  }
})

const writeState = (codex: CodexClient, mergeStrategy: "upsert" | "replace", value: File.HookState) =>
  codex.request("config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy, value }] })

/** Replaces the file in one step, or removes it. A link into someone's dotfiles stays a link. */
const putFile = Effect.fnUntraced(function* (path: string, text: string | undefined) {
  const fs = yield* FileSystem.FileSystem
  if (text === undefined) return yield* fs.remove(path, { force: true })
  if (!(yield* fs.exists(path))) return yield* replaceFile(path, text)
  yield* replaceFile(yield* fs.realPath(path), text, (yield* fs.stat(path)).mode & 0o777)
})

/** Gives the hashes under which Codex now trusts our hooks. If it fails, hooks.json is as it was. */
export const installHooks: (home: string, line: string) => HooksEffect<ReadonlyArray<string>> = Effect.fn(
  "installHooks",
)(function* (home: string, line: string) {
  const { path, text, document } = yield* File.readHooks(home)
  yield* (yield* FileSystem.FileSystem).makeDirectory(home, { recursive: true, mode: 0o700 })
  const codex = yield* codexIn(home)
  // Codex also refuses a blank file and a byte order mark, but those lose nothing by being written anew.
  const { complaint } = yield* listHooks(codex, home, path)
  if (complaint !== null && text?.trim() && !text.startsWith("\uFEFF")) {
    return yield* new HooksNotLoaded({ path, reason: complaint })
  }
  if (!File.hasOurs(document, line)) yield* putFile(backupOf(path), text)

  return yield* Effect.gen(function* () {
    yield* putFile(path, File.printHooks(File.withOurs(document, line), text))
    const listed = yield* listHooks(codex, home, path)
    const ours = listed.hooks.filter(({ command }) => command === line)
    if (ours.length < HOOKED_EVENTS.length) return yield* new HooksNotLoaded({ path, reason: listed.complaint })
    const trust = Record.fromIterableWith(ours, (hook) => [hook.key, { trusted_hash: hook.currentHash, enabled: true }])
    yield* writeState(codex, "upsert", trust)
    return ours.map(({ currentHash }) => currentHash)
  }).pipe(Effect.onError(() => Effect.ignore(putFile(path, text))))
}, Effect.scoped)

/** What the file becomes without our hooks: its old bytes, or no file, if nothing else has changed since. */
const textWithoutOurs = Effect.fnUntraced(function* ({ path, text, document }: File.HooksFile, line: string) {
  const backup = yield* Effect.option(
    Effect.flatMap(bytesIfPresent(backupOf(path)), (old) => File.parseHooks(path, old)),
  )
  const unchanged = Option.filter(backup, (old) => isDeepStrictEqual(File.withOurs(old.document, line), document))
  return Option.isSome(unchanged) ? unchanged.value.text : File.printHooks(File.withoutOurs(document, line), text)
})

/** Answers whether there were any to remove. */
export const removeHooks: (home: string, line: string) => HooksEffect<boolean> = Effect.fn("removeHooks")(function* (
  home: string,
  line: string,
) {
  const file = yield* File.readHooks(home)
  if (!File.hasOurs(file.document, line)) return false
  const codex = yield* codexIn(home)
  const before = (yield* listHooks(codex, home, file.path)).hooks
  const state = yield* File.readHookState(home)

  yield* Effect.gen(function* () {
    yield* putFile(file.path, yield* textWithoutOurs(file, line))
    // Hooks that came after ours have moved up, and what Codex remembers of each must move with it.
    const theirs = before.filter(({ command }) => command !== line)
    const moved = (yield* listHooks(codex, home, file.path)).hooks.flatMap(({ key }, index) => {
      const remembered = state[theirs[index]?.key ?? ""]
      return remembered === undefined ? [] : [[key, remembered] as const]
    })
    const untouched = Record.filter(state, (_, key) => !before.some((hook) => hook.key === key))
    yield* writeState(codex, "replace", { ...untouched, ...Object.fromEntries(moved) })
  }).pipe(Effect.onError(() => Effect.ignore(putFile(file.path, file.text))))
  return true
}, Effect.scoped)
