/**
 * How a command is declared:
 *
 *     action({ handle: argument("HANDLE", "The thread") }, ({ handle }) => …)
 *
 * `options.ts` makes the options and arguments, which are @effect/cli's. `--json`, `--yes` and `--help` are added for you.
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

export interface Action<E, R> {
  readonly _tag: "Action"
  readonly parameters: () => ReadonlyArray<Parameter>
  /** Decodes the arguments, and gives the command's work without starting it. */
  readonly parse: (
    args: ReadonlyArray<string>,
  ) => Effect.Effect<Effect.Effect<void, E, R>, WrongUsage, CliApp.Environment>
}

export interface Group<E, R> {
  readonly _tag: "Group"
  readonly entries: ReadonlyArray<Entry<E, R>>
}

export type Runnable<E, R> = Action<E, R> | Group<E, R>

/** A word of the command line. Help lists it without loading it. */
export interface Entry<E, R> {
  readonly name: string
  readonly summary: string
  readonly load: Effect.Effect<Runnable<E, R>>
}

/** Commands that the top help lists under one heading, or leaves out if there is none. */
export interface Section<E, R> {
  readonly heading?: string
  readonly entries: ReadonlyArray<Entry<E, R>>
}

type Handler<Config extends Command.Command.Config, E, R> = (
  input: Simplify<Command.Command.ParseConfig<Config>>,
) => Effect.Effect<void, E, R>

export const action = <const Config extends Command.Command.Config, E, R>(
  config: Config,
  handler: Handler<Config, E, R>,
): Action<E, R> => {
  // Built on use, so that a run pays only for the command it names.
  const descriptor = () => Command.make("ally", config).descriptor
  return {
    _tag: "Action",
    parameters: () => parametersOf(descriptor()),
    parse: Effect.fnUntraced(function* (args) {
      const directive = yield* CommandDescriptor.parse(descriptor(), ["ally", ...args], CliConfig.defaultConfig).pipe(
        Effect.mapError(({ error }) => new WrongUsage({ problem: plainText(error).join(". ") })),
      )
      // Only a flag of the library's own, such as --wizard, gives another directive, and `commandLine.ts` refuses those.
      return directive._tag === "UserDefined"
        ? handler(directive.value)
        : yield* new WrongUsage({ problem: `Unexpected argument "${args.at(-1)}"` })
    }),
  }
}

/** An action with its name, for a group. */
export const command = <const Config extends Command.Command.Config, E, R>(
  name: string,
  summary: string,
  config: Config,
  handler: Handler<Config, E, R>,
): Entry<E, R> => ({ name, summary, load: Effect.sync(() => action(config, handler)) })

/** Names an action or a group whose module is evaluated only when it is asked for. */
export const entry = <E, R>(name: string, summary: string, load: () => Promise<Runnable<E, R>>): Entry<E, R> => ({
  name,
  summary,
  load: Effect.promise(load),
})

type ErrorOf<Each> = Each extends Entry<infer E, unknown> ? E : never
type ContextOf<Each> = Each extends Entry<unknown, infer R> ? R : never

/** The commands below a word such as `ally assistant`. */
export function group<Each extends Entry<unknown, unknown>>(
  entries: ReadonlyArray<Each>,
): Group<ErrorOf<Each>, ContextOf<Each>>
export function group(entries: ReadonlyArray<Entry<unknown, unknown>>): Group<unknown, unknown> {
  return { _tag: "Group", entries }
}
