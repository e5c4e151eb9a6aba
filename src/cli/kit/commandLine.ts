/** Decides what a command line asks for. Flags are checked here because the library takes a mistyped one for text. */
import { parseArgs } from "node:util"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { likelyMeant } from "../../domain/spelling.ts"
import { foldTyped } from "../../domain/text.ts"
import type { Action, Entry, Section } from "./command.ts"
import { helpFor, topHelp } from "./help.ts"
import { isOption } from "./parameters.ts"

export type Request<E, R> = Data.TaggedEnum<{
  Help: { readonly text: string }
  Version: object
  Mistake: { readonly path: string; readonly problem: string }
  Run: { readonly path: string; readonly command: Action<E, R>; readonly args: ReadonlyArray<string> }
}>

const commonFlags = ["--json", "--yes", "-y", "--help", "-h"]

/** An option's name as it was meant. An input method widens `--`, and a chat or a document makes one dash of it. */
const optionName = (typed: string): string => foldTyped(typed).replace(/^[–—]{1,2}/, "--")

const beforeSeparator = (argv: ReadonlyArray<string>): ReadonlyArray<string> =>
  argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv

export const readCommonFlags = (argv: ReadonlyArray<string>): { json: boolean; yes: boolean; help: boolean } => {
  const has = (...names: ReadonlyArray<string>) =>
    beforeSeparator(argv).some((word) => names.includes(optionName(word)))
  return { json: has("--json"), yes: has("--yes", "-y"), help: has("--help", "-h") }
}

const suggestion = (typed: string, known: ReadonlyArray<string>): string => {
  const meant = likelyMeant(typed, known)
  return meant === undefined ? "" : `. Did you mean ${meant}?`
}

/** Spells each of the `known` options plainly, and leaves every other word as it was typed. */
const respelled = (args: ReadonlyArray<string>, known: ReadonlyArray<string>): ReadonlyArray<string> => {
  const { length } = beforeSeparator(args)
  return args.map((word, index) => {
    const [typed = ""] = word.split(/[=＝]/, 1)
    const name = optionName(typed)
    if (index >= length || !known.includes(name)) return word
    return typed === word ? name : `${name}=${word.slice(typed.length + 1)}`
  })
}

/** Puts options first and arguments after `--`, where the library cannot mistake one for the other. */
const readArguments = <E, R>(path: string, command: Action<E, R>, words: ReadonlyArray<string>): Request<E, R> => {
  const mistake = (problem: string): Request<E, R> => ({ _tag: "Mistake", path, problem })
  const parameters = command.parameters()
  const known = parameters.filter(isOption)
  const names = known.map(({ name }) => name)
  const args = respelled(words, [...names, ...commonFlags])
  const options = Object.fromEntries(
    known.map(({ name, value }) => [name.slice(2), { type: value === undefined ? "boolean" : "string" } as const]),
  )
  const { tokens, positionals } = parseArgs({ args: [...args], options, strict: false, tokens: true })
  const given = new Map<string, ReadonlyArray<string>>()
  for (const token of tokens) {
    if (token.kind !== "option") continue
    const { value, inlineValue } = token
    const typed = token.rawName.startsWith("--") ? token.rawName : (args[token.index] ?? token.rawName)
    const option = known.find(({ name }) => name === typed)
    if (option === undefined && !commonFlags.includes(typed)) {
      return mistake(`Unknown option ${typed}${suggestion(typed, [...names, "--json", "--yes"])}`)
    }
    if (option?.value === undefined) {
      if (value !== undefined) return mistake(`${typed} takes no value`)
      if (option !== undefined) given.set(typed, [typed])
    } else if (!value || (value.startsWith("-") && !inlineValue)) {
      return mistake(`${typed} needs a value, as in ${typed}=${option.value}`)
    } else if (given.has(typed)) {
      return mistake(`${typed} was given twice`)
    } else {
      given.set(typed, value.startsWith("-") ? [`${typed}=${value}`] : [typed, value])
    }
  }
  const missing = known.find(({ name, optional }) => !optional && !given.has(name))
  if (missing !== undefined) return mistake(`Missing option ${missing.name} ${missing.value}`)
  const places = parameters.length - known.length
  const extra = positionals[places]
  if (extra !== undefined) {
    const afterText = places > 0 || [...given.values()].some((each) => each.length > 1)
    const takesValue = known.find(({ value }) => value !== undefined)
    const advice = afterText
      ? ". Put quotes around text with spaces"
      : takesValue && `. A value follows an option, such as ${takesValue.name}`
    return mistake(`Unexpected argument "${extra}"${advice ?? ""}`)
  }
  return { _tag: "Run", path, command, args: [...[...given.values()].flat(), "--", ...positionals] }
}

const descend = <E, R>(
  path: string,
  entries: ReadonlyArray<Entry<E, R>>,
  args: ReadonlyArray<string>,
  help: () => string,
): Effect.Effect<Request<E, R>> =>
  Effect.gen(function* () {
    const position = args.findIndex((word) => !commonFlags.includes(optionName(word)))
    const word = args[position]
    if (word === undefined) return { _tag: "Help", text: help() }
    const rest = args.toSpliced(position, 1)
    const typed = foldTyped(word)
    if (typed === "help") return yield* descend(path, entries, ["--help", ...rest], help)
    const entry = entries.find(({ name }) => name === typed)
    if (entry === undefined) {
      const names = entries.map(({ name }) => name)
      // In a group the nearest word may be the opposite one, as `enable` is to `disable`.
      const advice = path === "ally" ? suggestion(typed, names) : `. Use one of: ${names.join(", ")}`
      const problem = word.startsWith("-") ? `Expected a command before ${word}` : `Unknown command "${word}"${advice}`
      return { _tag: "Mistake", path, problem }
    }
    const below = `${path} ${entry.name}`
    const runnable = yield* entry.load
    const helpBelow = () => helpFor(below, entry.summary, runnable)
    if (runnable._tag === "Group") return yield* descend(below, runnable.entries, rest, helpBelow)
    return readCommonFlags(rest).help ? { _tag: "Help", text: helpBelow() } : readArguments(below, runnable, rest)
  })

export const readCommandLine = <E, R>(
  sections: ReadonlyArray<Section<E, R>>,
  argv: ReadonlyArray<string>,
): Effect.Effect<Request<E, R>> => {
  if (["--version", "-v", "version"].includes(optionName(argv[0] ?? ""))) return Effect.succeed({ _tag: "Version" })
  const entries = sections.flatMap((section) => section.entries)
  return descend("ally", entries, argv, () => topHelp(sections))
}
