/** Decides what a command line asks for. Flags are checked here because the library takes a mistyped one for text. */
import { parseArgs } from "node:util"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { likelyMeant } from "../../domain/spelling.ts"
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

const beforeSeparator = (argv: ReadonlyArray<string>): ReadonlyArray<string> =>
  argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv

export const readCommonFlags = (argv: ReadonlyArray<string>): { json: boolean; yes: boolean; help: boolean } => {
  const has = (...names: ReadonlyArray<string>) => beforeSeparator(argv).some((word) => names.includes(word))
  return { json: has("--json"), yes: has("--yes", "-y"), help: has("--help", "-h") }
}

const suggestion = (typed: string, known: ReadonlyArray<string>): string => {
  const meant = likelyMeant(typed, known)
  return meant === undefined ? "" : `. Did you mean ${meant}?`
}

/** Puts options first and arguments after `--`, where the library cannot mistake one for the other. */
const readArguments = <E, R>(path: string, command: Action<E, R>, args: ReadonlyArray<string>): Request<E, R> => {
  const mistake = (problem: string): Request<E, R> => ({ _tag: "Mistake", path, problem })
  const known = command.parameters().filter(isOption)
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
      return mistake(
        `Unknown option ${typed}${suggestion(typed, [...known.map(({ name }) => name), "--json", "--yes"])}`,
      )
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
  return { _tag: "Run", path, command, args: [...[...given.values()].flat(), "--", ...positionals] }
}

const descend = <E, R>(
  path: string,
  entries: ReadonlyArray<Entry<E, R>>,
  args: ReadonlyArray<string>,
  help: () => string,
): Effect.Effect<Request<E, R>> =>
  Effect.gen(function* () {
    const position = args.findIndex((word) => !commonFlags.includes(word))
    const word = args[position]
    if (word === undefined) return { _tag: "Help", text: help() }
    const entry = entries.find(({ name }) => name === word.toLowerCase())
    if (entry === undefined) {
      const names = entries.map(({ name }) => name)
      const problem = word.startsWith("-")
        ? `Expected a command before ${word}`
        : `Unknown command "${word}"${suggestion(word, names)}`
      return { _tag: "Mistake", path, problem }
    }
    const below = `${path} ${entry.name}`
    const rest = args.toSpliced(position, 1)
    const runnable = yield* entry.load
    const helpBelow = () => helpFor(below, entry.summary, runnable)
    if (runnable._tag === "Group") return yield* descend(below, runnable.entries, rest, helpBelow)
    return readCommonFlags(rest).help ? { _tag: "Help", text: helpBelow() } : readArguments(below, runnable, rest)
  })

export const readCommandLine = <E, R>(
  sections: ReadonlyArray<Section<E, R>>,
  argv: ReadonlyArray<string>,
): Effect.Effect<Request<E, R>> => {
  if (argv[0] === "help") return readCommandLine(sections, ["--help", ...argv.slice(1)])
  if (argv[0] === "--version" || argv[0] === "-v") return Effect.succeed({ _tag: "Version" })
  const entries = sections.flatMap((section) => section.entries)
  return descend("ally", entries, argv, () => topHelp(sections))
}
