/** `ally assistant …` */
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CodexExecutable } from "../../codex/CodexExecutable.ts"
import { AssistantName } from "../../domain/ids.ts"
import { lines } from "../../domain/text.ts"
import { expandHome } from "../../sql/home.ts"
import { AssistantMaker } from "../../threads/AssistantMaker.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { HostSignal } from "../../threads/HostSignal.ts"
import { ThreadRegistry } from "../../threads/ThreadRegistry.ts"
import { SetUpServices, withBundle } from "../bundles.ts"
import { command, group } from "../kit/command.ts"
import { argument, optional, pathArgument, pathOption, requiredOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { count, tableOr } from "../kit/text.ts"
import { whichAssistant } from "./whichAssistant.ts"

export class LoginFailed extends Schema.TaggedError<LoginFailed>()("LoginFailed", {
  assistant: AssistantName,
  codexHome: Schema.String,
}) {}

const name = argument("NAME", "The assistant, as `ally assistant list` shows it")

const optionalName = optional(argument("NAME", "Which assistant, if more than one fits"))

const add = command(
  "add",
  "Make an assistant",
  {
    name: argument("NAME", "Up to 40 letters, digits, dots, dashes and underscores"),
    workspace: requiredOption("workspace", "DIR", "The folder that its threads work in"),
    codexHome: pathOption("codex-home", "DIR", "Use this Codex home as it is, instead of a new one like your own"),
  },
  Effect.fn("ally assistant add")(function* ({ name, workspace, codexHome }) {
    const assistant = yield* (yield* AssistantMaker).add({
      name,
      workspace: expandHome(workspace),
      codexHome,
    })
    const words = lines(
      `Made assistant ${assistant.name} for ${assistant.workspaces[0]}, with its Codex home in ${assistant.codexHome}`,
      codexHome === undefined && `If Codex needs a login: ally assistant login ${assistant.name}`,
      `Start a thread: ally new --assistant ${assistant.name}`,
    )
    yield* result(assistant, words)
  }, withBundle(SetUpServices)),
)

const list = command(
  "list",
  "List assistants and their workspaces",
  {},
  Effect.fn("ally assistant list")(function* () {
    const assistants = yield* (yield* Assistants).list
    const rows = assistants.flatMap(({ name, codexHome, workspaces }) =>
      workspaces.map((workspace, index) => (index === 0 ? [name, workspace, codexHome] : ["", workspace, ""])),
    )
    const none = "No assistant yet. `ally new` makes one for the current folder."
    yield* result({ assistants }, tableOr(none, ["NAME", "WORKSPACES", "CODEX HOME"], rows))
  }),
)

const addWorkspace = command(
  "add-workspace",
  "Let an assistant work in one more folder",
  { name, folder: pathArgument("DIR", "The folder") },
  Effect.fn("ally assistant add-workspace")(function* ({ name, folder }) {
    const assistant = yield* (yield* Assistants).addWorkspace(name, folder)
    yield* result(assistant, [`${assistant.name} works in:`, ...assistant.workspaces].join("\n  "))
  }),
)

const login = command(
  "login",
  "Sign an assistant in to Codex",
  { name: optionalName },
  Effect.fn("ally assistant login")(function* ({ name }) {
    const assistant = yield* whichAssistant(name)
    const { codexHome } = assistant
    const exitCode = yield* (yield* CodexExecutable).login(codexHome)
    if (exitCode !== 0) return yield* new LoginFailed({ assistant: assistant.name, codexHome })
    yield* (yield* HostSignal).notify
    yield* result(assistant, `${assistant.name} is signed in.`)
  }),
)

const refresh = command(
  "refresh",
  "Take in later changes to your own Codex set-up",
  { name: optionalName },
  Effect.fn("ally assistant refresh")(function* ({ name }) {
    const assistant = yield* whichAssistant(name)
    const { kept } = yield* (yield* Assistants).refresh(assistant)
    yield* (yield* HostSignal).notify
    const conflicts = kept.map((file) => `Kept its own ${file}, which changed in both places.`)
    yield* result({ ...assistant, kept }, [`${assistant.name} is up to date.`, ...conflicts].join("\n"))
  }),
)

const remove = command(
  "remove",
  "Forget an assistant, with its handles and its bot",
  { name },
  Effect.fn("ally assistant remove")(function* ({ name }) {
    const assistants = yield* Assistants
    const assistant = yield* assistants.get(name)
    const threads = yield* (yield* ThreadRegistry).list(assistant.name)
    yield* consent(
      `Ally will forget ${assistant.name}, the handles of its ${count(threads.length, "thread")} and its Feishu set-up, ` +
        `and end its running turns. Its workspaces and its Codex home, ${assistant.codexHome}, stay on disk.`,
    )
    yield* assistants.remove(assistant)
    yield* result(assistant, `Removed ${assistant.name}.`)
  }),
)

export const assistant = group([add, list, addWorkspace, login, refresh, remove])
