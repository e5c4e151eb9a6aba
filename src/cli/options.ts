/** Options that several commands share. */
import * as Options from "@effect/cli/Options"
import type * as Option from "effect/Option"
import { homedir } from "node:os"

/** `--name VALUE`, which may be left out. */
export const textOption = (name: string, value: string, description: string): Options.Options<Option.Option<string>> =>
  Options.text(name).pipe(Options.withPseudoName(value), Options.withDescription(description), Options.optional)

/** `--name`, with no value. */
export const switchOption = (name: string, description: string): Options.Options<boolean> =>
  Options.boolean(name).pipe(Options.withDescription(description))

export const assistantOption: Options.Options<Option.Option<string>> = textOption(
  "assistant",
  "NAME",
  "Which assistant, if more than one fits",
)

/** A shell leaves the `~` in `--workspace=~/shop` and in a quoted path. */
export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, () => homedir())
