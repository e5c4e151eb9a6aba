/** Every expected failure, in words: what happened, then what to do. A command cannot fail with one that is not here. */
import type { PlatformError } from "@effect/platform/Error"
import type { CodexStartFailed } from "../codex/appServer.ts"
import type { CodexMissing, CodexTooOld } from "../codex/CodexExecutable.ts"
import type { AssistantChoiceError } from "../domain/assistant.ts"
import type { AmbiguousCandidates, OutsideWorkspaces } from "../domain/errors.ts"
import { continueCommand } from "../domain/thread.ts"
import type { FeishuAppInUse, FeishuNotConnected } from "../feishu/Connections.ts"
import type { FeishuError } from "../feishu/FeishuError.ts"
import type { InvalidFeishuSetting } from "../feishu/settings.ts"
import { rootReason } from "../sql/errors.ts"
import type { AddAssistantError } from "../threads/Assistants.ts"
import type { UnknownCodexThread } from "../threads/Attachments.ts"
import type { HostNotAnswering, TurnsRunning } from "../threads/HostState.ts"
import type { CreateError, TakeoverError } from "../threads/ThreadActions.ts"
import type { LoginFailed } from "./assistant.ts"
import type { WrongUsage } from "./command.ts"
import type { HostError, HostFailed } from "./HostLauncher.ts"
import type { ConsentRequired, Declined, SecretRequired } from "./prompts.ts"
import type { UnsupportedSystem } from "./run.ts"
import { clip, count, oneLine, shellWord, table } from "./text.ts"
import { titleOf } from "./threadLists.ts"

export type Failure =
  | (WrongUsage | UnsupportedSystem | ConsentRequired | Declined | SecretRequired)
  | (AssistantChoiceError | AddAssistantError | OutsideWorkspaces | LoginFailed)
  | (CreateError | TakeoverError | UnknownCodexThread)
  | (CodexMissing | CodexTooOld | CodexStartFailed)
  | (HostError | HostFailed | HostNotAnswering | TurnsRunning)
  | (FeishuError | FeishuNotConnected | FeishuAppInUse | InvalidFeishuSetting)
  | PlatformError

const CANDIDATES_SHOWN = 20

/** Someone else's words, made fit for the middle of a sentence. */
const quoted = (reason: string): string => clip(oneLine(reason).trim().replace(/\.$/, ""), 300)

const candidateList = ({ assistant, candidates }: AmbiguousCandidates): string => {
  const rows = candidates.slice(0, CANDIDATES_SHOWN).map((thread) => [
    "handle" in thread ? continueCommand(thread) : `ally attach --assistant ${assistant} --thread ${thread.codexId}`,
    // As a shell comment, so that a whole line can be pasted.
    `# ${clip(titleOf(thread), 50)}`,
  ])
  const lister = candidates.some((thread) => "handle" in thread) ? "ally threads" : "ally attach --list"
  const hidden = candidates.length - rows.length
  const more = hidden > 0 ? `\n  and ${hidden} more: ${lister} --assistant ${assistant}` : ""
  return `${candidates.length} threads fit. Choose one:\n${table(rows, "  ")}${more}`
}

const installCodex = "`npm install -g @openai/codex`"

export const explain = (error: Failure): string => {
  switch (error._tag) {
    case "WrongUsage":
      return /[.?]$/.test(error.problem) ? error.problem : `${error.problem}.`
    case "UnsupportedSystem":
      return "Ally runs on Linux and macOS. On Windows, use it inside WSL: https://learn.microsoft.com/windows/wsl"
    case "ConsentRequired":
      return `${error.plan} Nothing has changed yet. To agree, run the command again with --yes.`
    case "Declined":
      return "Cancelled. Nothing was changed."
    case "SecretRequired":
      return `The ${error.label} is missing. Set ${error.variable}, pipe it in, or run this in a terminal to be asked.`

    case "NoAssistant":
      return "There is no assistant yet. Run `ally new` in your project's folder to make one."
    case "UnknownAssistant":
      return error.known.length === 0
        ? `No assistant is named "${error.assistant}". Make one with \`ally assistant add NAME --workspace DIR\`.`
        : `No assistant is named "${error.assistant}". Use one of: ${error.known.join(", ")}.`
    case "AmbiguousAssistant":
      return `This folder does not tell which assistant you mean. Add --assistant with one of: ${error.candidates.join(", ")}.`
    case "InvalidAssistantName":
      return `"${error.typed}" cannot name an assistant. Use up to 40 letters, digits, dots, dashes and underscores, starting with a letter or digit.`
    case "AssistantExists":
      return `Assistant ${error.assistant} already exists. Choose another name, or run \`ally assistant add-workspace ${error.assistant} DIR\`.`
    case "WorkspaceMissing":
      return `There is no folder at ${error.workspace}. Check the path, or create or restore the folder.`
    case "OutsideWorkspaces":
      return `${error.folder} is outside the workspaces of ${error.assistant}. Pass --yes to add it, or --assistant ${error.assistant} to work in the default one.`
    case "CodexHomeMissing":
      return `There is no folder at ${error.home}. Check the path, or leave out --codex-home to get a new home.`
    case "CodexHomeTaken":
      return `${error.home} is already the home of ${error.assistant}. Use that assistant, or leave out --codex-home.`
    case "CodexHomeBusy":
      return `Codex's daemon or another Ally is serving ${error.home}. Stop it, or leave out --codex-home.`
    case "CodexConfigInvalid":
      return `${error.path} is not valid TOML at line ${error.line} (${quoted(error.reason)}). Correct it and try again.`
    case "LoginRequired":
      return `Codex needs a login for ${error.assistant}. Run \`ally assistant login ${error.assistant}\`.`
    case "LoginFailed":
      return `Codex did not sign ${error.assistant} in. Try again, or see other ways with \`CODEX_HOME=${shellWord(error.codexHome)} codex login --help\`.`

    case "NoCandidates":
      return error.action === "continue"
        ? `${error.assistant} has no thread to continue. Start one with \`ally new\`, or see \`ally attach --list\`.`
        : `${error.assistant} has no unattached thread in its Codex home and workspaces. Start one with \`ally new\`.`
    case "AmbiguousCandidates":
      return candidateList(error)
    case "UnknownHandle":
      return `No thread here has the handle "${error.handle}". See \`ally threads --all\`.`
    case "ThreadArchived":
      return `Thread ${error.handle} is archived. Bring it back with \`ally unarchive ${error.handle}\`.`
    case "UnknownCodexThread":
      return error.folder === null
        ? `The Codex home of ${error.assistant} has no thread "${error.reference}". See \`ally attach --list\`.`
        : `That thread works in ${error.folder}, which is not a workspace. Run \`ally assistant add-workspace ${error.assistant} ${shellWord(error.folder)}\` first.`
    case "InvalidTitle":
      return `A title needs 1 to ${error.limit} characters. Give another one.`
    case "HeldByAnotherProcess":
      return `Thread ${error.handle} is open in a Codex outside Ally${error.pid === null ? "" : ` (pid ${error.pid})`}. Quit that Codex and try again.`
    case "WriterNotEnded":
      return `Process ${error.pid} still holds the thread. Quit it and try again.`

    case "CodexMissing":
      return error.detail === undefined
        ? `Codex was not found as "${error.command}". Install it with ${installCodex}, or set ALLY_CODEX to its path.`
        : `${error.command} does not run as Codex (${quoted(error.detail)}). Install it with ${installCodex}, or set ALLY_CODEX.`
    case "CodexTooOld":
      return `Codex ${error.version} at ${error.path} is too old: Ally needs ${error.minimum} or later. Upgrade it with ${installCodex}.`
    case "CodexStartFailed":
      return `Codex did not start (${quoted(error.reason)}). Correct that and try again.`
    case "CodexUnreachable":
      return `Codex cannot be reached (${quoted(error.reason)}). Run \`ally doctor\`.`
    case "CodexRefused":
      return `Codex refused (${quoted(error.reason)}). Run \`ally doctor\` if this goes on.`

    case "HostAlreadyRunning":
      return "The host is already running. See `ally status`, or run `ally stop` first."
    case "HostNotAnswering":
      return "The host does not answer. Read host.log in Ally's home, end the `ally` process that hangs, and try again."
    case "HostFailed":
      return error.report.message
    case "TurnsRunning":
      return `Codex is working on ${count(error.count, "turn")}. Wait, or cut the work short with \`ally stop --force\`.`
    case "PortInUse":
      return `Port ${error.port} is in use. Free it, or choose another with \`ally start ${error.flag} N\` (0 picks a free one).`
    case "SocketUnavailable":
      return `Ally cannot keep a socket in ${error.path} (${quoted(error.reason)}). Set ALLY_HOME to a local folder of your own.`

    case "DatabaseUnreadable":
      return `Cannot open ${error.database} (${quoted(error.reason)}). Check its permissions, restore a backup, or move it aside to start afresh.`
    case "DatabaseTooNew":
      return `${error.database} is from a newer Ally (format ${error.version}; this one reads ${error.supported}). Upgrade Ally.`
    case "SqlError":
      return `Ally's database failed (${quoted(rootReason(error))}). Check the disk's free space, and run \`ally doctor\`.`
    case "SystemError":
    case "BadArgument":
      return `A file could not be used (${quoted(rootReason(error))}). Check its permissions and the disk's free space.`
    case "ConfigError":
      return `A setting is wrong (${quoted(error.message)}). Correct the environment variable.`

    case "FeishuError":
    case "FeishuNotConnected":
    case "FeishuAppInUse":
    case "InvalidFeishuSetting":
      return error.message
  }
}

/** The `error` of the `--json` output. */
export const errorJson = (error: Failure, message: string): object => {
  if (error._tag === "HostFailed") return error.report
  const fields = Object.entries(error).filter(([key]) => !["_tag", "cause", "message"].includes(key))
  return { code: error._tag, message, ...Object.fromEntries(fields) }
}
