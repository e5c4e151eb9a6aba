/** Puts results, notices and failures into a catalogue's words. */
import type { Approval } from "../codex/approvals.ts"
import { folderName } from "../domain/assistant.ts"
import type { UnknownAssistant, UnknownWorkspace } from "../domain/errors.ts"
import { isChat, type Surface } from "../domain/surface.ts"
import { clip, oneLine } from "../domain/text.ts"
import { isVeiled, type Thread } from "../domain/thread.ts"
import type { DecideError } from "../threads/Approvals.ts"
import type { Notice } from "../threads/Audience.ts"
import type { InterruptError, PromptError } from "../threads/Conversations.ts"
import type { Listing, Opened, TakeoverError } from "../threads/ThreadActions.ts"
import type { Catalogue } from "./catalogue.ts"
import type { InputRefused } from "./Intake.ts"
import { fenced } from "./post.ts"

/** Who is being spoken to, and when. */
export interface Reader {
  readonly words: Catalogue
  readonly surface: Surface
  readonly now: number
}

/** Every failure that a chat is told of. */
export type Refusal = Exclude<
  PromptError | TakeoverError | InterruptError | DecideError | UnknownWorkspace | UnknownAssistant | InputRefused,
  { readonly _tag: "SqlError" }
>

const maxRows = 50

const lines = (...parts: ReadonlyArray<string | false>): string => parts.filter((part) => part !== false).join("\n")

const surfaceName = ({ words, surface: here }: Reader, surface: Surface): string => {
  if (surface === here) return words.thisChat
  return isChat(surface) ? words.otherChat(surface.slice(-6)) : words[surface]
}

const minutesIn = { day: 1440, hour: 60, minute: 1 } as const

const ago = ({ words, now }: Reader, time: string): string => {
  const minutes = (now - Date.parse(time)) / 60_000
  const unit = (["day", "hour", "minute"] as const).find((each) => minutes >= minutesIn[each])
  if (unit === undefined) return words.justNow
  return new Intl.RelativeTimeFormat(words.locale).format(-Math.floor(minutes / minutesIn[unit]), unit)
}

const threadRows = (reader: Reader, threads: ReadonlyArray<Thread>, lead: string): string => {
  const { words } = reader
  const rows = threads.slice(0, maxRows).map((thread) => {
    const title = isVeiled(thread) ? words.veiled : oneLine(thread.title, 80) || words.untitled
    const facts = [
      folderName(thread.workspace),
      ago(reader, thread.lastActiveAt),
      words.owner(surfaceName(reader, thread.owner)),
      thread.boundTo.length > 0 && words.boundTo(thread.boundTo.map((surface) => surfaceName(reader, surface))),
      ...(["default", "attached", "archived"] as const).map((mark) => thread[mark] && words.marks[mark]),
    ]
    return `${lead}${thread.handle}  ${title}\n    ${facts.filter(Boolean).join(" · ")}`
  })
  return lines(...rows, threads.length > maxRows && words.moreThreads(threads.length - maxRows))
}

export const listingText = (reader: Reader, { threads, unattached }: Listing): string =>
  lines(
    threads.length === 0 ? reader.words.noThreads : threadRows(reader, threads, ""),
    unattached > 0 && reader.words.unattached(unattached),
  )

export const takeoverText = ({ words }: Reader, { thread, recap }: Opened): string => {
  // Without a recap this may be a group that is seeing the thread for the first time, and the title is a prompt too.
  if (recap === undefined) return words.tookOver(thread.handle)
  return lines(
    words.tookOver(thread.title === "" ? thread.handle : `${thread.handle} (${oneLine(thread.title, 80)})`),
    recap.prompt !== "" && words.lastPrompt(oneLine(recap.prompt, 200)),
    recap.status !== "completed" && (recap.status === "inProgress" ? words.stillRunning : words.unfinished),
    recap.answer !== "" && lines(words.lastAnswer, clip(recap.answer, 800)),
  )
}

/** Spells out the characters that could make a command look like another. */
const unmistakable = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)

const pathText = (path: string): string => unmistakable(path).replaceAll("\n", "\\n")

const approvalText = (words: Catalogue, approval: Approval): string => {
  const request =
    approval.kind === "command"
      ? [words.asksToRun(pathText(approval.folder)), fenced(unmistakable(approval.command), "bash")]
      : [
          words.asksToChange,
          ...approval.changes.flatMap(({ kind, path, diff }) => [
            `${words.changeKinds[kind.type]} ${pathText(kind.move_path ? `${path} → ${kind.move_path}` : path)}`,
            fenced(unmistakable(diff)),
          ]),
        ]
  return lines(...request, approval.reason !== "" && words.reason(oneLine(approval.reason, 500)), words.howToDecide)
}

export const noticeText = (
  words: Catalogue,
  notice: Exclude<Notice, { _tag: "Working" | "Settled" | "Watched" }>,
): string => {
  switch (notice._tag) {
    case "Answered":
      return notice.answer.trim() === "" ? words.emptyAnswer : notice.answer
    case "TurnInterrupted":
      return words.interrupted
    case "TurnFailed":
      return words.failed(oneLine(notice.reason, 500))
    case "TurnLost":
      return words.lost
    case "Asked":
      return notice.ask.kind === "question" ? notice.ask.question : approvalText(words, notice.ask)
    case "RequestDeclined":
      return words.requestDeclined(notice.method)
  }
}

export const refusalText = (reader: Reader, refusal: Refusal): string => {
  const { words } = reader
  switch (refusal._tag) {
    case "InputRefused":
      return words.inputRefused[refusal.problem](refusal.detail)
    case "NoCandidates":
      return words.noCandidates
    case "AmbiguousCandidates": {
      const threads = refusal.candidates.filter((candidate) => "handle" in candidate)
      return lines(words.ambiguous, threadRows(reader, threads, "/takeover "))
    }
    case "UnknownHandle":
      return words.unknownHandle(refusal.handle)
    case "ThreadArchived":
      return words.archived(refusal.handle)
    case "NotBound":
      return words.notBound
    case "OwnedElsewhere":
      return words.ownedElsewhere(refusal.handle, surfaceName(reader, refusal.owner))
    case "EpochRevoked":
      return words.overtaken(refusal.subject)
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
    case "NoRunningTurn":
      return words.noRunningTurn(refusal.handle)
    case "UnfitResponse":
    case "NothingToDecide":
      return words.nothingToDecide
    case "AmbiguousApproval":
      return lines(words.ambiguousApproval, ...refusal.handles.map((handle) => `/approve ${handle}  /deny ${handle}`))
  }
}
