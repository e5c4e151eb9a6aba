/** What buttons do. Each names its thread, turn or request in full, so an old card cannot act on a newer one. */
import { Handle, type ThreadId, TurnId } from "../../domain/ids.ts"
import { Command } from "../inbound/commands.ts"

export const actions = {
  takeover: (handle: string): string => `takeover ${handle}`,
  watch: (handle: string): string => `watch ${handle}`,
  unwatch: (handle: string): string => `unwatch ${handle}`,
  attach: (id: ThreadId): string => `attach ${id}`,
  new: "new",
  stop: (handle: string, turn: string | null): string => `stop ${handle} ${turn}`,
  approve: (request: string): string => `approve ${request}`,
  deny: (request: string): string => `deny ${request}`,
  answer: (request: string, label: string): string => `answer ${request} ${label}`,
}

export const readAction = (action: string): Command | undefined => {
  const [, verb, subject = "", detail = ""] = /^(\w+) ?(\S*) ?(.*)$/s.exec(action) ?? []
  switch (verb) {
    case "takeover":
      return Command.Takeover({ handle: subject, force: false })
    case "watch":
      return Command.Watch({ handle: subject })
    case "unwatch":
      return Command.Unwatch({ handle: subject })
    case "attach":
      return Command.Attach({ reference: subject })
    case "new":
      return Command.New({ workspace: undefined })
    case "stop":
      return Command.Stop({ only: { handle: Handle.make(subject), turn: TurnId.make(detail) } })
    case "approve":
      return Command.Decide({ response: "accept", handle: undefined, request: subject })
    case "deny":
      return Command.Decide({ response: "decline", handle: undefined, request: subject })
    case "answer":
      return Command.Decide({ response: { answer: detail }, handle: undefined, request: subject })
    default:
      return undefined
  }
}
