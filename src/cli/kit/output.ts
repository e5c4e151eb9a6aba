/** Everything a command prints goes through here, so `--json` stays clean and control characters stay out. */
import * as Console from "effect/Console"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { printable, printableJson } from "./text.ts"

/** The flags that every command accepts. */
export class CommonFlags extends Context.Reference<CommonFlags>()("ally/CommonFlags", {
  defaultValue: (): { readonly json: boolean; readonly yes: boolean } => ({ json: false, yes: false }),
}) {}

/** Prints the command's result on stdout: `json` under `--json`, `words` otherwise. Call it once. */
export const result = (json: object, words: string | (() => string)): Effect.Effect<void> =>
  Effect.flatMap(CommonFlags, (flags) =>
    Console.log(flags.json ? printableJson(json) : printable(typeof words === "string" ? words : words())),
  )

/** Tells the user something beside the result, on stderr. */
export const note = (words: string): Effect.Effect<void> => Console.error(printable(words))

const STYLES = { strong: "1", faint: "2", match: "1;31" }

export type Span = string | { readonly style: keyof typeof STYLES; readonly text: string }

/** As `result`, with styles where a terminal shows them. A command that follows calls it for each arrival. */
export const styledResult = (json: object, words: () => ReadonlyArray<Span>): Effect.Effect<void> => {
  const styles = process.stdout.isTTY && process.stdout.hasColors()
  const render = (span: Span): string => {
    if (typeof span === "string") return printable(span)
    return styles ? `\u001b[${STYLES[span.style]}m${printable(span.text)}\u001b[0m` : printable(span.text)
  }
  return Effect.flatMap(CommonFlags, (flags) =>
    Console.log(flags.json ? printableJson(json) : words().map(render).join("")),
  )
}
