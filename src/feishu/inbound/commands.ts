/** Reads a chat message as a command or a prompt. Handles and folders are passed on as typed, for `threads/` to judge. */
import * as Data from "effect/Data"
import type { Response } from "../../domain/ask.ts"
import { likelyMeant } from "../../domain/spelling.ts"
import { foldTyped } from "../../domain/text.ts"
import type { RunningTurn } from "../../threads/Conversations.ts"

const names = [
  "new",
  "threads",
  "takeover",
  "status",
  "codex",
  "stop",
  "approve",
  "deny",
  "answer",
  "rename",
  "archive",
  "attach",
  "watch",
  "unwatch",
  "help",
  "pair",
] as const
export type CommandName = (typeof names)[number]

export type Command = Data.TaggedEnum<{
  Prompt: { readonly text: string }
  New: { readonly workspace: string | undefined }
  Threads: { readonly archived: boolean }
  Takeover: { readonly handle: string | undefined; readonly force: boolean }
  Status: {}
  Codex: {}
  /** Only a button names a turn. */
  Stop: { readonly only?: RunningTurn }
  /** Only a button names a request. */
  Decide: { readonly response: Response; readonly handle: string | undefined; readonly request?: string }
  Rename: { readonly title: string }
  Archive: { readonly handle: string | undefined }
  Attach: { readonly reference: string | undefined }
  AttachAll: {}
  Watch: { readonly handle: string | undefined }
  Unwatch: { readonly handle: string | undefined }
  Help: {}
  Pair: { readonly code: string }
  /** A command without the words that it needs, or with something that it does not take. */
  Misused: { readonly name: CommandName }
  /** A word after a slash that names no command. */
  Unknown: { readonly name: string; readonly meant: CommandName | undefined }
}>
export const Command: Data.TaggedEnum.Constructor<Command> = Data.taggedEnum<Command>()

const rootFolders = new Set("app bin data dev etc home lib mnt opt root run src srv tmp users usr var".split(" "))

const wordsOf = (text: string): ReadonlyArray<string> => text.split(/\s+/).filter((word) => word !== "")
const isAll = (text: string): boolean => /^(--)?all$/.test(foldTyped(text))

const parseTakeover = (rest: string): Command => {
  const words = wordsOf(rest)
  const others = words.filter((word) => !/^(--)?force$/.test(foldTyped(word)))
  return Command.Takeover({
    handle: others.length === 0 ? undefined : others.join(" "),
    force: others.length < words.length,
  })
}

/** A handle goes first in brackets, as every notice shows it, so that no answer's first word is taken for one. */
const parseAnswer = (rest: string): Command => {
  const [, handle, answer = rest] = /^[[［【]([a-z][2-9][a-z2-9]{2,4})[\]］】]\s*(\S.*)$/is.exec(rest) ?? []
  return Command.Decide({ response: { answer }, handle })
}

const parseNamed = (name: CommandName, rest: string): Command => {
  const given = rest || undefined
  const provided = (fits: boolean, command: Command): Command => (fits ? command : Command.Misused({ name }))
  const bare = (command: Command): Command => provided(rest === "", command)
  const byHandle = (command: Command): Command => provided(!/\s/.test(rest), command)
  switch (name) {
    case "new":
      return Command.New({ workspace: given })
    case "takeover":
      return parseTakeover(rest)
    case "pair":
      return Command.Pair({ code: rest })
    case "threads":
      return provided(rest === "" || isAll(rest), Command.Threads({ archived: rest !== "" }))
    case "status":
      return bare(Command.Status())
    case "codex":
      return bare(Command.Codex())
    case "stop":
      return bare(Command.Stop({}))
    case "approve":
      return byHandle(Command.Decide({ response: "accept", handle: given }))
    case "deny":
      return byHandle(Command.Decide({ response: "decline", handle: given }))
    case "answer":
      return provided(rest !== "", parseAnswer(rest))
    case "rename":
      return provided(rest !== "", Command.Rename({ title: rest }))
    case "archive":
      return byHandle(Command.Archive({ handle: given }))
    case "attach":
      return isAll(rest) ? Command.AttachAll() : Command.Attach({ reference: given })
    case "watch":
      return byHandle(Command.Watch({ handle: given }))
    case "unwatch":
      return byHandle(Command.Unwatch({ handle: isAll(rest) ? undefined : given }))
    case "help":
      return Command.Help()
  }
}

/** `/takover k7mp` is a slip, and `/news page is blank` a prompt: the words after it tell which. */
const couldFollow = (name: CommandName, rest: string): boolean =>
  name === "answer" || name === "rename" || (wordsOf(rest).length <= 2 && parseNamed(name, rest)._tag !== "Misused")

/** No command takes an image. `/pair` is read all the same, since a code that a group has seen must be voided. */
export const parseCommand = (text: string, { withImages = false } = {}): Command => {
  // Copying from a chat brings invisible characters along.
  const visible = text.replace(/[\u200b\u2060\ufeff]/g, "").trim()
  // A second slash or a dot in the first word makes it a path, and so a prompt. Chinese needs no space before it.
  const match = /^[/／]\s*([a-zａ-ｚ]+)(?:[。！!？?]$|：\s*|:?\s+|(?=\p{Script=Han})|$)(.*)$/isu.exec(visible)
  if (match === null) return visible === "" ? Command.Help() : Command.Prompt({ text })

  const [, typed = "", rest = ""] = match
  const word = foldTyped(typed)
  const name = names.find((each) => each === word)
  if (name !== undefined) return withImages && name !== "pair" ? Command.Misused({ name }) : parseNamed(name, rest)

  const meant = likelyMeant(word, names)
  const slip = !rootFolders.has(word) && (rest === "" || (meant !== undefined && couldFollow(meant, rest)))
  return slip ? Command.Unknown({ name: word, meant }) : Command.Prompt({ text })
}
