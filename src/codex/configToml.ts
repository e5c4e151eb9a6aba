// How the user's config.toml becomes an assistant's. Pure: home.ts does the reading and writing.
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import { isDeepStrictEqual } from "node:util"
import { parse, stringify, TomlError } from "smol-toml"

export class CodexConfigInvalid extends Schema.TaggedError<CodexConfigInvalid>()("CodexConfigInvalid", {
  path: Schema.String,
  line: Schema.Number,
  reason: Schema.String,
}) {}

export type Table = Readonly<Record<string, unknown>>

const isTable = (value: unknown): value is Table => Predicate.isRecord(value) && !Predicate.isDate(value)

/** Integers are read as bigints and numbers written as floats, so `1` and `1.0` each stay what they were. */
export const parseConfig = (path: string, text: string): Either.Either<Table, CodexConfigInvalid> =>
  Either.try({
    try: () => parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: true }),
    // The parser's message goes on to quote the file, which can hold keys.
    catch: (error) =>
      new CodexConfigInvalid({
        path,
        line: error instanceof TomlError ? error.line : 1,
        reason: /^(?:Error: )?(?:Invalid TOML document: )?(.*)/.exec(String(error))?.[1] ?? "",
      }),
  })

export const printConfig = (config: Table): string => stringify(config, { numbersAsFloat: true })

const PROFILE_PATHS = ["model_instructions_file", "experimental_compact_prompt_file", "model_catalog_json"]

/** Settings that Codex resolves against the folder of config.toml. `*` is every key or element. */
const PATH_SETTINGS = [
  ...PROFILE_PATHS,
  ...PROFILE_PATHS.map((key) => `profiles.*.${key}`),
  "agents.*.config_file",
  "js_repl_node_path",
  "model_providers.*.auth.cwd",
  "otel.*.*.tls.*",
  "sandbox_workspace_write.writable_roots.*",
  "skills.config.*.path",
]

/** Settings that would put the assistant's threads and logs among the user's own. */
const STATE_SETTINGS = new Set(["sqlite_home", "log_dir"])

const mapAt = (value: unknown, [key, ...rest]: ReadonlyArray<string>, change: (text: string) => string): unknown => {
  if (key === undefined) return typeof value === "string" ? change(value) : value
  if (Array.isArray(value)) return key === "*" ? value.map((element) => mapAt(element, rest, change)) : value
  return isTable(value) ? mapSetting(value, [key, ...rest], change) : value
}

const mapSetting = (table: Table, [key, ...rest]: ReadonlyArray<string>, change: (text: string) => string): Table =>
  Record.map(table, (value, name) => (key === "*" || key === name ? mapAt(value, rest, change) : value))

/** The config of the home `from`, made to mean the same in another home. `skillCopy` says where a skill went. */
export const relocate = (config: Table, from: string, skillCopy: (path: string) => string): Table => {
  const anchored = PATH_SETTINGS.reduce<Table>(
    (table, setting) =>
      mapSetting(table, setting.split("."), (path) => (path.startsWith("~") ? path : resolve(from, path))),
    Record.filter(config, (_, key) => !STATE_SETTINGS.has(key)),
  )
  return mapSetting(anchored, ["skills", "config", "*", "path"], skillCopy)
}

/** Whether two values say the same, whichever prototype the parser gave their tables. */
export const isSame = (left: unknown, right: unknown): boolean =>
  isDeepStrictEqual(structuredClone(left), structuredClone(right))

const asTable = (value: unknown): Table => (isTable(value) ? value : {})

/** Sections whose entries Codex rejects when only their leftovers remain, such as a server without a command. */
const WHOLE_ENTRIES = new Set(["mcp_servers", "model_providers", "agents"])

const mergeValue = (key: string, taken: unknown, user: unknown, own: unknown): unknown => {
  if (isSame(user, taken)) return own
  if (isSame(own, taken)) return user
  if (isTable(own) && (isTable(user) || user === undefined)) {
    const [before, now] = [asTable(taken), asTable(user)]
    const isRemoved = (name: string): boolean => WHOLE_ENTRIES.has(key) && name in before && !(name in now)
    return Record.filter(merge(before, now, own), (_, name) => !isRemoved(name))
  }
  if (Array.isArray(own) && Array.isArray(user) && [...own, ...user].every(isTable)) {
    // A list of tables, such as the skills that Codex switches off, grows on both sides.
    const known: ReadonlyArray<unknown> = Array.isArray(taken) ? [...taken, ...user] : user
    return [...user, ...own.filter((entry) => !known.some((other) => isSame(entry, other)))]
  }
  return user ?? own
}

/**
 * Applies what the user changed since `taken` to the assistant's `own` config. What only the assistant changed stays.
 * Where both changed one setting, the user's value wins.
 */
export const merge = (taken: Table, user: Table, own: Table): Table =>
  Object.fromEntries(
    Object.keys({ ...own, ...user })
      .map((key) => [key, mergeValue(key, taken[key], user[key], own[key])] as const)
      .filter(([, value]) => value !== undefined),
  )

/** Codex's daemon would take the relay's place at the control socket, and it knows no owner. */
export const withoutDaemon = (config: Table): Table => ({
  ...config,
  features: { ...asTable(config.features), daemon_auto_start: false },
})
