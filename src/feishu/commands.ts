/** Reads a chat message as a command or a prompt. Handles and folders are passed on as typed, for `threads/` to judge. */
import * as Data from "effect/Data"
import { foldTyped } from "../domain/text.ts"

const names = ["new", "threads", "takeover", "codex", "stop", "approve", "deny", "help", "pair"] as const
export type CommandName = (typeof names)[number]

export type Command = Data.TaggedEnum<{
  Prompt: { readonly text: string }
  New: { readonly workspace: string | undefined }
  Threads: { readonly archived: boolean }
  Takeover: { readonly handle: string | undefined; readonly force: boolean }
  Codex: {}
  Stop: {}
  Decide: { readonly approve: boolean; readonly handle: string | undefined }
  Help: {}
  Pair: { readonly code: string }
  /** A command followed by words that it does not take. */
  Misused: { readonly name: CommandName }
  /** One word after a slash that names no command. */
  Unknown: { readonly name: string }
}>
export const Command = Data.taggedEnum<Command>()

const parseTakeover = (rest: string): Command => {
  const words = rest.split(/\s+/).filter((word) => word !== "")
  const others = words.filter((word) => !/^(--)?force$/.test(foldTyped(word)))
  return Command.Takeover({
    handle: others.length === 0 ? undefined : others.join(" "),
    force: others.length < words.length,
  })
}

export const parseCommand = (text: string): Command => {
  // Copying from a chat brings invisible characters along.
  const visible = text.replace(/[\u200b\u2060\ufeff]/g, "").trim()
  // A second slash or a dot in the first word makes it a path, and so a prompt.
  const match = /^[/／]\s*([a-zａ-ｚ]+)(?:[。！!？?]$|\s+|$)(.*)$/is.exec(visible)
  if (match === null) return visible === "" ? Command.Help() : Command.Prompt({ text })

  const [, word = "", rest = ""] = match
  const name = names.find((each) => each === foldTyped(word))
  if (name === undefined) return rest === "" ? Command.Unknown({ name: foldTyped(word) }) : Command.Prompt({ text })

  const bare = (command: Command): Command => (rest === "" ? command : Command.Misused({ name }))
  switch (name) {
    case "new":
      return Command.New({ workspace: rest || undefined })
    case "takeover":
      return parseTakeover(rest)
    case "pair":
      return Command.Pair({ code: rest })
    case "threads":
      return /^(--)?all$/.test(foldTyped(rest))
        ? Command.Threads({ archived: true })
        : bare(Command.Threads({ archived: false }))
    case "codex":
      return bare(Command.Codex())
    case "stop":
      return bare(Command.Stop())
    case "approve":
    case "deny":
      return /\s/.test(rest)
        ? Command.Misused({ name })
        : Command.Decide({ approve: name === "approve", handle: rest || undefined })
    case "help":
      return Command.Help()
  }
}
