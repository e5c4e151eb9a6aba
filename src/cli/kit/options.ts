/** How options and arguments are declared. An option that is left out is `undefined`. */
import * as Args from "@effect/cli/Args"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as Options from "@effect/cli/Options"
import * as ValidationError from "@effect/cli/ValidationError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { foldTyped } from "../../domain/text.ts"
import { expandHome } from "../../sql/home.ts"

export type Optional<A> = Options.Options<A | undefined>

/** `--name VALUE`, which must be given. */
export const requiredOption = (name: string, value: string, description: string): Options.Options<string> =>
  Options.text(name).pipe(Options.withPseudoName(value), Options.withDescription(description))

/** `--name VALUE`, as it was typed. */
export const textOption = (name: string, value: string, description: string): Optional<string> =>
  Options.map(Options.optional(requiredOption(name, value, description)), Option.getOrUndefined)

export const pathOption = (name: string, value: string, description: string): Optional<string> =>
  Options.map(textOption(name, value, description), (typed) => typed && expandHome(typed))

export const refusal = (problem: string): Effect.Effect<never, ValidationError.ValidationError> =>
  Effect.fail(ValidationError.invalidValue(HelpDoc.p(problem)))

/** `--name VALUE`, folded as people type it. Where `parse` gives nothing, the user is told that it must be `wanted`. */
export const parsedOption = <A>(
  name: string,
  value: string,
  description: string,
  wanted: string,
  parse: (typed: string) => A | undefined,
): Optional<A> =>
  Options.mapEffect(textOption(name, value, description), (typed) => {
    if (typed === undefined) return Effect.succeed(undefined)
    const parsed = parse(foldTyped(typed))
    return parsed === undefined ? refusal(`--${name} must be ${wanted}`) : Effect.succeed(parsed)
  })

export const choiceOption = <A extends string>(
  name: string,
  choices: ReadonlyArray<A>,
  description: string,
): Optional<A> =>
  parsedOption(name, choices.join("|"), description, choices.join(" or "), (typed) =>
    choices.find((each) => each === typed),
  )

export const numberOption = (name: string, least: number, most: number, description: string): Optional<number> =>
  parsedOption(name, "N", description, `a whole number from ${least} to ${most}`, (typed) =>
    /^\d+$/.test(typed) && Number(typed) >= least && Number(typed) <= most ? Number(typed) : undefined,
  )

export const portOption = (name: string, description: string): Optional<number> =>
  numberOption(name, 0, 65535, description)

/** `--name`, with no value. */
export const switchOption = (name: string, description: string): Options.Options<boolean> =>
  Options.boolean(name).pipe(Options.withDescription(description))

export const argument = (name: string, description: string): Args.Args<string> =>
  Args.withDescription(Args.text({ name }), description)

export const pathArgument = (name: string, description: string): Args.Args<string> =>
  Args.map(argument(name, description), expandHome)

export const optional = <A>(required: Args.Args<A>): Args.Args<A | undefined> =>
  Args.map(Args.optional(required), Option.getOrUndefined)

export const assistantOption: Optional<string> = textOption(
  "assistant",
  "NAME",
  "Which assistant, if more than one fits",
)
