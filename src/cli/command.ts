/**
 * How a command is declared:
 *
 *     command("archive", "Hide a thread from lists", { handle: Args.text({ name: "HANDLE" }) }, ({ handle }) => …)
 *
 * Options and arguments are @effect/cli's. Give each option `Options.withDescription`, and `Options.withPseudoName`
 * if it takes a value. `--json`, `--yes` and `--help` are added for you.
 */
import * as CliConfig from "@effect/cli/CliConfig"
import * as Command from "@effect/cli/Command"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import type { CliApp } from "@effect/cli/CliApp"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Simplify } from "effect/Types"
import { type Parameter, parametersOf, plainText } from "./parameters.ts"

/** The command line itself is wrong, which exits 2. */
export class WrongUsage extends Schema.TaggedError<WrongUsage>()("WrongUsage", { problem: Schema.String }) {}

/** Ends Ally with this exit code and no further word, for a command that has already said everything. */
export class ExitWith extends Schema.TaggedError<ExitWith>()("ExitWith", { exitCode: Schema.Number }) {}

export interface Leaf<E, R> {
  readonly _tag: "Leaf"
  readonly name: string
  readonly summary: string
  readonly parameters: () => ReadonlyArray<Parameter>
  /** Decodes the arguments, and gives the command's work without starting it. */
  readonly parse: (
    args: ReadonlyArray<string>,
  ) => Effect.Effect<Effect.Effect<void, E, R>, WrongUsage, CliApp.Environment>
}

export interface Group<E, R> {
  readonly _tag: "Group"
  readonly name: string
  readonly summary: string
  readonly commands: ReadonlyArray<Leaf<E, R>>
}

export type Entry<E, R> = Leaf<E, R> | Group<E, R>

/** Commands that the top help lists under one heading, or leaves out if there is none. */
export interface Section<E, R> {
  readonly heading?: string
  readonly entries: ReadonlyArray<Entry<E, R>>
}

export const command = <const Config extends Command.Command.Config, E, R>(
  name: string,
  summary: string,
  config: Config,
  handler: (input: Simplify<Command.Command.ParseConfig<Config>>) => Effect.Effect<void, E, R>,
): Leaf<E, R> => {
  // Built on use, so that a run pays only for the command it names.
  const descriptor = () => Command.make(name, config).descriptor
  return {
    _tag: "Leaf",
    name,
    summary,
    parameters: () => parametersOf(descriptor()),
    parse: Effect.fnUntraced(function* (args) {
      const directive = yield* CommandDescriptor.parse(descriptor(), [name, ...args], CliConfig.defaultConfig).pipe(
        Effect.mapError(({ error }) => new WrongUsage({ problem: plainText(error).join(". ") })),
      )
      if (directive._tag === "UserDefined" && directive.leftover.length === 0) return handler(directive.value)
      const extra = directive._tag === "UserDefined" ? directive.leftover[0] : args.at(-1)
      return yield* new WrongUsage({ problem: `Unexpected argument "${extra}". Put quotes around text with spaces` })
    }),
  }
}

type ErrorOf<L> = L extends Leaf<infer E, unknown> ? E : never
type ContextOf<L> = L extends Leaf<unknown, infer R> ? R : never

/** A command with commands below it, such as `ally assistant`. */
export function group<L extends Leaf<unknown, unknown>>(
  name: string,
  summary: string,
  commands: ReadonlyArray<L>,
): Group<ErrorOf<L>, ContextOf<L>>
export function group(
  name: string,
  summary: string,
  commands: ReadonlyArray<Leaf<unknown, unknown>>,
): Group<unknown, unknown> {
  return { _tag: "Group", name, summary, commands }
}
