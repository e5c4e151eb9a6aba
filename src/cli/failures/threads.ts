import type { CodexStartFailed } from "../../codex/appServer.ts"
import type { CodexMissing, CodexTooOld } from "../../codex/CodexExecutable.ts"
import type { AssistantChoiceError } from "../../domain/assistant.ts"
import type { AmbiguousCandidates, OutsideWorkspaces } from "../../domain/errors.ts"
import { continueCommand } from "../../domain/thread.ts"
import type { AddAssistantError } from "../../threads/AssistantMaker.ts"
import type { UnknownCodexThread } from "../../threads/Attachments.ts"
import type { CreateError, TakeoverError } from "../../threads/ThreadActions.ts"
import type { LoginFailed } from "../threads/assistant.ts"
import { clipToWidth, shellWord, table } from "../kit/text.ts"
import { titleOf } from "../threads/threadLists.ts"
import type { CommonFailure } from "./common.ts"
import { quoted, type Wording } from "./wording.ts"

export type ThreadFailure =
  | (AssistantChoiceError | AddAssistantError | OutsideWorkspaces | LoginFailed)
  | (CreateError | TakeoverError | UnknownCodexThread)
  | (CodexMissing | CodexTooOld | CodexStartFailed)

const CANDIDATES_SHOWN = 20

const candidateList = ({ assistant, candidates }: AmbiguousCandidates): string => {
  const rows = candidates.slice(0, CANDIDATES_SHOWN).map((thread) => [
    "handle" in thread ? continueCommand(thread) : `ally attach --assistant ${assistant} --thread ${thread.codexId}`,
    // As a shell comment, so that a whole line can be pasted.
    `# ${clipToWidth(titleOf(thread), 50)}`,
  ])
  const lister = candidates.some((thread) => "handle" in thread) ? "ally threads" : "ally attach --list"
  const hidden = candidates.length - rows.length
  const more = hidden > 0 ? `\n  and ${hidden} more: ${lister} --assistant ${assistant}` : ""
  return `${candidates.length} threads fit. Choose one:\n${table(rows, "  ")}${more}`
}

const installCodex = "`npm install -g @openai/codex`"

export const threadWording: Wording<Exclude<ThreadFailure, CommonFailure>> = {
  NoAssistant: () => "There is no assistant yet. Run `ally new` in your project's folder to make one.",
  UnknownAssistant: (error) =>
    error.known.length === 0
      ? `No assistant is named "${error.assistant}". Make one with \`ally assistant add NAME --workspace DIR\`.`
      : `No assistant is named "${error.assistant}". Use one of: ${error.known.join(", ")}.`,
  AmbiguousAssistant: (error) =>
    `This folder does not tell which assistant you mean. Add --assistant with one of: ${error.candidates.join(", ")}.`,
  InvalidAssistantName: (error) =>
    `"${error.typed}" cannot name an assistant. Use up to 40 letters, digits, dots, dashes and underscores, starting with a letter or digit.`,
  AssistantExists: (error) =>
    `Assistant ${error.assistant} already exists. Choose another name, or run \`ally assistant add-workspace ${error.assistant} DIR\`.`,
  WorkspaceMissing: (error) =>
    `There is no folder at ${error.workspace}. Check the path, or create or restore the folder.`,
  OutsideWorkspaces: (error) =>
    `${error.folder} is outside the workspaces of ${error.assistant}. Pass --yes to add it, or --assistant ${error.assistant} to work in the default one.`,
  CodexHomeMissing: (error) =>
    `There is no folder at ${error.home}. Check the path, or leave out --codex-home to get a new home.`,
  CodexHomeTaken: (error) =>
    `${error.home} is already the home of ${error.assistant}. Use that assistant, or leave out --codex-home.`,
  CodexHomeBusy: (error) =>
    `Codex's daemon or another Ally is serving ${error.home}. Stop it, or leave out --codex-home.`,
  CodexConfigInvalid: (error) =>
    `${error.path} is not valid TOML at line ${error.line} (${quoted(error.reason)}). Correct it and try again.`,
  LoginRequired: (error) =>
    `Codex needs a login for ${error.assistant}. Run \`ally assistant login ${error.assistant}\`.`,
  LoginFailed: (error) =>
    `Codex did not sign ${error.assistant} in. Try again, or see other ways with \`CODEX_HOME=${shellWord(error.codexHome)} codex login --help\`.`,

  NoCandidates: (error) =>
    error.action === "continue"
      ? `${error.assistant} has no thread to continue. Start one with \`ally new\`, or see \`ally attach --list\`.`
      : `${error.assistant} has no unattached thread in its Codex home and workspaces. Start one with \`ally new\`.`,
  AmbiguousCandidates: candidateList,
  UnknownHandle: (error) => `No thread here has the handle "${error.handle}". See \`ally threads --all\`.`,
  ThreadArchived: (error) =>
    `Thread ${error.handle} is archived. Bring it back with \`ally unarchive ${error.handle}\`.`,
  UnknownCodexThread: (error) =>
    error.folder === null
      ? `The Codex home of ${error.assistant} has no thread "${error.reference}". See \`ally attach --list\`.`
      : `That thread works in ${error.folder}, which is not a workspace. Run \`ally assistant add-workspace ${error.assistant} ${shellWord(error.folder)}\` first.`,
  InvalidTitle: (error) => `A title needs 1 to ${error.limit} characters. Give another one.`,
  HeldByAnotherProcess: (error) =>
    `Thread ${error.handle} is open in a Codex outside Ally${error.pid === null ? "" : ` (pid ${error.pid})`}. Quit that Codex and try again.`,
  WriterNotEnded: (error) => `Process ${error.pid} still holds the thread. Quit it and try again.`,

  CodexMissing: (error) =>
    error.detail === undefined
      ? `Codex was not found as "${error.command}". Install it with ${installCodex}, or set ALLY_CODEX to its path.`
      : `${error.command} does not run as Codex (${quoted(error.detail)}). Install it with ${installCodex}, or set ALLY_CODEX.`,
  CodexTooOld: (error) =>
    `Codex ${error.version} at ${error.path} is too old: Ally needs ${error.minimum} or later. Upgrade it with ${installCodex}.`,
  CodexStartFailed: (error) => `Codex did not start (${quoted(error.reason)}). Correct that and try again.`,
  CodexUnreachable: (error) => `Codex cannot be reached (${quoted(error.reason)}). Run \`ally doctor\`.`,
  CodexRefused: (error) => `Codex refused (${quoted(error.reason)}). Run \`ally doctor\` if this goes on.`,
}
