/** `hooks.json`, which is the user's file. Ours are appended, because Codex remembers trust by position. */
import type { PlatformError } from "@effect/platform/Error"
import type * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { isUtf8 } from "node:buffer"
import { join } from "node:path"
import type { CodexConfigInvalid } from "./configToml.ts"
import { bytesIfPresent, NOT_UTF8, readConfig } from "./homeFiles.ts"
import { HOOKED_EVENTS } from "./hooksLine.ts"

export class HooksFileBroken extends Schema.TaggedError<HooksFileBroken>()("HooksFileBroken", {
  path: Schema.String,
  reason: Schema.String,
}) {}

/** Why hooks that were installed no longer run. */
export type HooksFault = "hooksRemoved" | "hooksUntrusted" | "hooksUnreadable"

const Anything = Schema.Record({ key: Schema.String, value: Schema.Unknown })
const Group = Schema.Struct({ hooks: Schema.optional(Schema.Array(Anything)) })
const Document = Schema.Struct({
  hooks: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Array(Group) })),
})
export type Document = typeof Document.Type

export interface HooksFile {
  readonly path: string
  /** Nothing if there is no file. */
  readonly text: string | undefined
  readonly document: Document
}

// The most that Codex allows for an interruption.
const TIMEOUT_SECONDS = 3

const parseJson = Option.liftThrowable((text: string): unknown => JSON.parse(text))

export const parseHooks = (path: string, bytes: Buffer | undefined): Effect.Effect<HooksFile, HooksFileBroken> => {
  if (bytes && !isUtf8(bytes)) return new HooksFileBroken({ path, reason: NOT_UTF8 })
  const text = bytes?.toString()
  // Trimming also takes off a byte order mark. The parser's message is not passed on: it quotes the file.
  const parsed = parseJson(text?.trim() || "{}")
  if (Option.isNone(parsed)) {
    return new HooksFileBroken({ path, reason: "it is not JSON, which has no comments or trailing commas" })
  }
  // Checked and not decoded, so that every field which Ally does not know stays where it is.
  return Schema.is(Document)(parsed.value) && !Array.isArray(parsed.value) && !Array.isArray(parsed.value.hooks)
    ? Effect.succeed({ path, text, document: parsed.value })
    : new HooksFileBroken({ path, reason: 'its shape is not {"hooks": {"EVENT": [{"hooks": […]}]}}' })
}

export const readHooks = (
  home: string,
): Effect.Effect<HooksFile, HooksFileBroken | PlatformError, FileSystem.FileSystem> => {
  const path = join(home, "hooks.json")
  return Effect.flatMap(bytesIfPresent(path), (bytes) => parseHooks(path, bytes))
}

/** With the indentation and line ends of `like`. */
export const printHooks = (document: Document, like: string = ""): string =>
  `${JSON.stringify(document, null, /^[ \t]+(?=")/m.exec(like)?.[0] ?? 2)}\n`.replaceAll(
    "\n",
    like.includes("\r\n") ? "\r\n" : "\n",
  )

/** The places of our hook among an event's, as `group:handler`. */
const placesOf = (document: Document, event: string, line: string): Array<string> =>
  (document.hooks?.[event] ?? []).flatMap(({ hooks = [] }, group) =>
    hooks.flatMap(({ command }, handler) => (command === line ? `${group}:${handler}` : [])),
  )

export const hasOurs = (document: Document, line: string): boolean =>
  HOOKED_EVENTS.some((event) => placesOf(document, event, line).length > 0)

export const withOurs = (document: Document, line: string): Document => {
  const ours = { hooks: [{ type: "command", command: line, timeout: TIMEOUT_SECONDS }] }
  const missing = HOOKED_EVENTS.filter((event) => placesOf(document, event, line).length === 0)
  const added = Record.fromIterableWith(missing, (event) => [event, [...(document.hooks?.[event] ?? []), ours]])
  return { ...document, hooks: { ...document.hooks, ...added } }
}

/** A group or an event goes too if ours were all that it held. */
export const withoutOurs = (document: Document, line: string): Document => {
  const events = Object.entries(document.hooks ?? {}).flatMap(([event, groups]) => {
    const left = groups.flatMap((group) => {
      const hooks = group.hooks?.filter(({ command }) => command !== line)
      return hooks?.length === group.hooks?.length ? [group] : hooks?.length ? [{ ...group, hooks }] : []
    })
    return left.length === 0 && groups.length > 0 ? [] : [[event, left] as const]
  })
  return { ...document, hooks: Object.fromEntries(events) }
}

const HookState = Schema.Record({ key: Schema.String, value: Anything })
export type HookState = typeof HookState.Type

const decodeState = Schema.decodeUnknownOption(Schema.Struct({ hooks: Schema.Struct({ state: HookState }) }))

/** What config.toml says of each hook, by its key: the hash that is trusted, and whether it is switched off. */
export const readHookState: (
  home: string,
) => Effect.Effect<HookState, CodexConfigInvalid | PlatformError, FileSystem.FileSystem> = Effect.fnUntraced(function* (
  home: string,
) {
  const config = yield* readConfig(home)
  return Option.match(decodeState(config), { onNone: () => ({}), onSome: ({ hooks }) => hooks.state })
})

/** Tells from the files alone whether our hooks are still there, and trusted under one of `hashes`. */
export const faultIn = (
  home: string,
  line: string,
  hashes: ReadonlyArray<unknown>,
): Effect.Effect<HooksFault | null, never, FileSystem.FileSystem> =>
  Effect.gen(function* () {
    const { path, document } = yield* readHooks(home)
    const state = yield* readHookState(home)
    const keys = HOOKED_EVENTS.map((event) =>
      placesOf(document, event, line).map(
        (place) => `${path}:${event.replace(/\B[A-Z]/g, "_$&").toLowerCase()}:${place}`,
      ),
    )
    if (keys.some((ofEvent) => ofEvent.length === 0)) return "hooksRemoved"
    const runs = (key: string): boolean => hashes.includes(state[key]?.trusted_hash) && state[key]?.enabled !== false
    return keys.every((ofEvent) => ofEvent.some(runs)) ? null : "hooksUntrusted"
  }).pipe(Effect.orElseSucceed(() => "hooksUnreadable" as const))
