/** Puts each failure that a chat is told of into words. */
import { folderName } from "../../domain/assistant.ts"
import type { UnknownAssistant, UnknownWorkspace } from "../../domain/errors.ts"
import { lines, oneLine } from "../../domain/text.ts"
import type { UnknownCodexThread } from "../../threads/Attachments.ts"
import type { DecideError } from "../../threads/Approvals.ts"
import type { InterruptError, PromptError } from "../../threads/Conversations.ts"
import type { TakeoverError } from "../../threads/ThreadActions.ts"
import { actions } from "./buttons.ts"
import type { Catalogue } from "./catalogue.ts"
import type { Command } from "../inbound/commands.ts"
import type { InputRefused } from "../Intake.ts"
import {
  attachChoiceCard,
  choiceCard,
  plainCard,
  type Reader,
  type Saying,
  surfaceName,
  threadButton,
} from "./threadCards.ts"

/** Every failure that a chat is told of. */
export type Refusal = Exclude<
  | PromptError
  | TakeoverError
  | InterruptError
  | DecideError
  | UnknownWorkspace
  | UnknownAssistant
  | InputRefused
  | UnknownCodexThread,
  { readonly _tag: "SqlError" }
>

const takeBackCard = (words: Catalogue, handle: string, text: string): Saying =>
  plainCard(
    words.notSent,
    [{ text }],
    [threadButton(words, "takeover", handle), { label: words.buttons.new, style: "default", action: actions.new }],
  )

/** What was refused, and where. */
export interface Attempt {
  readonly command: Command
  readonly inGroup: boolean
}

export const refusalSaying = (reader: Reader, refusal: Refusal, { command, inGroup }: Attempt): Saying => {
  const { words } = reader
  switch (refusal._tag) {
    case "InputRefused":
      return words.inputRefused[refusal.problem](refusal.detail)
    case "NoCandidates":
      return refusal.action === "attach" ? words.nothingToAttach : words.noCandidates
    case "AmbiguousCandidates": {
      const unattached = refusal.candidates.filter((candidate) => "codexId" in candidate)
      if (unattached.length > 0) return attachChoiceCard(reader, unattached, inGroup)
      const threads = refusal.candidates.filter((candidate) => "handle" in candidate)
      return choiceCard(reader, words.ambiguous, command._tag === "Watch" ? "watch" : "takeover", threads)
    }
    case "UnknownCodexThread":
      return words.unknownCodexThread(refusal.reference)
    case "UnknownHandle":
      return words.unknownHandle(refusal.handle)
    case "ThreadArchived":
      return words.archived(refusal.handle)
    case "NotBound":
      return words.notBound
    case "OwnedElsewhere":
      return takeBackCard(
        words,
        refusal.handle,
        words.ownedElsewhere(refusal.handle, surfaceName(reader, refusal.owner)),
      )
    case "EpochRevoked":
      return takeBackCard(words, refusal.subject, words.overtaken(refusal.subject))
    case "HeldByAnotherProcess":
      return words.heldByAnotherProcess(refusal.handle)
    case "WriterNotEnded":
      return words.writerNotEnded(refusal.pid)
    case "WorkspaceMissing":
      return words.workspaceMissing(folderName(refusal.workspace))
    case "UnknownWorkspace": {
      const names = refusal.ambiguous ? refusal.workspaces : refusal.workspaces.map(folderName)
      return lines(words.unknownWorkspace(refusal.typed), ...names.map((name) => `/new ${name}`))
    }
    case "InvalidTitle":
      return words.invalidTitle(refusal.limit)
    case "UnknownAssistant":
      return words.unknownAssistant
    case "LoginRequired":
      return words.loginRequired(refusal.assistant)
    case "CodexRefused":
      return words.codexRefused(oneLine(refusal.reason, 500))
    case "CodexUnreachable":
      return words.codexUnreachable(oneLine(refusal.reason, 500))
    case "MaybeTaken":
      return words.maybeTaken(refusal.handle)
    case "NoRunningTurn":
      return words.noRunningTurn(refusal.handle)
    case "UnfitResponse":
      return words.wanted[refusal.wanted]
    case "NothingToDecide":
      return words.nothingToDecide
    case "AmbiguousApproval": {
      const commands = (handle: string): string => `/approve ${handle}  /deny ${handle}  /answer [${handle}] …`
      return lines(words.ambiguousApproval, ...refusal.handles.map(commands))
    }
  }
}
