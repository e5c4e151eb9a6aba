/** Reads a command's options and arguments out of its @effect/cli declaration, for help and for checking flags. */
import * as CliConfig from "@effect/cli/CliConfig"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import type { HelpDoc } from "@effect/cli/HelpDoc"
import type { Span } from "@effect/cli/HelpDoc/Span"
import type { Usage } from "@effect/cli/Usage"
import * as Option from "effect/Option"

export interface Parameter {
  /** `--title` for an option, `HANDLE` for an argument. */
  readonly name: string
  /** What stands for the option's value in help. A switch has none. */
  readonly value?: string | undefined
  readonly optional: boolean
  readonly description: string
}

const spanText = (span: Span): string => {
  if (span._tag === "Sequence") return spanText(span.left) + spanText(span.right)
  return typeof span.value === "string" ? span.value : spanText(span.value)
}

const blocks = (doc: HelpDoc): ReadonlyArray<HelpDoc> =>
  doc._tag === "Sequence" ? [...blocks(doc.left), ...blocks(doc.right)] : [doc]

/** The paragraphs of `doc`, without colour codes. */
export const plainText = (doc: HelpDoc): ReadonlyArray<string> =>
  blocks(doc).flatMap((block) => (block._tag === "Paragraph" ? [spanText(block.value)] : []))

/** The library puts a paragraph about the value's type before ours, and one about its default after. */
const descriptions = (doc: HelpDoc): ReadonlyMap<string, string> =>
  new Map(
    blocks(doc)
      .flatMap((block) => (block._tag === "DescriptionList" ? block.definitions : []))
      .map(([term, body]) => [
        /--[\w-]+|<.+>/.exec(spanText(term))?.[0] ?? "",
        plainText(body).find((text, index) => index > 0 && !text.startsWith("This setting")) ?? "",
      ]),
  )

export const parametersOf = <A>(descriptor: CommandDescriptor.Command<A>): ReadonlyArray<Parameter> => {
  const described = descriptions(CommandDescriptor.getHelp(descriptor, CliConfig.defaultConfig))
  const walk = (usage: Usage, optional: boolean): ReadonlyArray<Parameter> => {
    switch (usage._tag) {
      case "Empty":
      case "Mixed":
        return []
      case "Optional":
      case "Repeated":
        return walk(usage.usage, true)
      case "Concat":
      case "Alternation":
        return [usage.left, usage.right].flatMap((side) => walk(side, optional || usage._tag === "Alternation"))
      case "Named": {
        const name = usage.names.find((name) => /^(--|<)/.test(name))
        if (name === undefined) return []
        const value = Option.getOrUndefined(usage.acceptedValues)
        const isSwitch = name.startsWith("--") && value === undefined
        const description = described.get(name) ?? ""
        return [{ name: name.replace(/^<|>$/g, ""), value, optional: optional || isSwitch, description }]
      }
    }
  }
  return walk(CommandDescriptor.getUsage(descriptor), false)
}

export const isOption = (parameter: Parameter): boolean => parameter.name.startsWith("--")
