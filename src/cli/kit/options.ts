/** Options that several commands share. */
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as Options from "@effect/cli/Options"
import * as ValidationError from "@effect/cli/ValidationError"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { foldTyped } from "../../domain/text.ts"

/** `--name VALUE`, which may be left out. */
export const textOption = (name: string, value: string, description: string): Options.Options<Option.Option<string>> =>
  Options.text(name).pipe(Options.withPseudoName(value), Options.withDescription(description), Options.optional)

/** `--name VALUE`, folded as people type it. Where `parse` gives nothing, the user is told that it must be `wanted`. */
export const parsedOption = <A>(
  name: string,
  value: string,
  description: string,
  wanted: string,
  parse: (typed: string) => A | undefined,
): Options.Options<A | undefined> =>
  Options.mapEffect(textOption(name, value, description), (typed) => {
    if (Option.isNone(typed)) return Effect.succeed(undefined)
    const parsed = parse(foldTyped(typed.value))
    return parsed === undefined
      ? Effect.fail(ValidationError.invalidValue(HelpDoc.p(`--${name} must be ${wanted}`)))
      : Effect.succeed(parsed)
  })

export const portOption = (name: string, description: string): Options.Options<number | undefined> =>
  parsedOption(name, "N", description, "a number from 0 to 65535", (typed) =>
    /^\d+$/.test(typed) && Number(typed) <= 65535 ? Number(typed) : undefined,
  )

/** `--name`, with no value. */
export const switchOption = (name: string, description: string): Options.Options<boolean> =>
  Options.boolean(name).pipe(Options.withDescription(description))

export const assistantOption: Options.Options<Option.Option<string>> = textOption(
  "assistant",
  "NAME",
  "Which assistant, if more than one fits",
)

export { expandHome } from "../../sql/home.ts"
