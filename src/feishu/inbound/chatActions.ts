/** Carries out what an admitted person asked for: calls the shared action, and words its result. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { folderName, workspaceByName } from "../../domain/assistant.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { Conversations } from "../../threads/Conversations.ts"
import { ThreadActions } from "../../threads/ThreadActions.ts"
import type { Role } from "../Access.ts"
import { catalogues } from "../words/catalogue.ts"
import type { Command } from "./commands.ts"
import { Connections } from "../Connections.ts"
import { FeishuApi } from "../FeishuApi.ts"
import { type Entry, Inbox, surfaceOf } from "../Inbox.ts"
import { Intake } from "../Intake.ts"
import { leastAge } from "./lateness.ts"
import { Replies } from "../Replies.ts"
import { outcomeText } from "../words/requestCards.ts"
import { type Reader, type Saying, takeoverText } from "../words/threadCards.ts"
import { makeThreadCommands, type ThreadCommandNeeds } from "./threadCommands.ts"
import { type Refusal, refusalSaying } from "../words/refusals.ts"

export type ChatNeeds =
  SqlClient.SqlClient | Inbox | Intake | Replies | Connections | FeishuApi | Assistants | ThreadCommandNeeds

export interface ChatActions {
  /** Settles a message and queues the answer to it, both or neither. */
  readonly answer: (entry: Entry, saying: (reader: Reader) => Saying) => Effect.Effect<void, SqlError>
  /** Settles the message, whether its command succeeds or is refused. */
  readonly perform: (entry: Entry, command: Command, role: Role) => Effect.Effect<void, SqlError>
}

export const makeChatActions: Effect.Effect<ChatActions, never, ChatNeeds> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const inbox = yield* Inbox
  const intake = yield* Intake
  const replies = yield* Replies
  const connections = yield* Connections
  const api = yield* FeishuApi
  const assistants = yield* Assistants
  const threads = yield* ThreadActions
  const conversations = yield* Conversations
  const runThreadCommand = yield* makeThreadCommands

  const answer: ChatActions["answer"] = Effect.fn("chat.answer")(
    function* (entry, saying) {
      const surface = surfaceOf(entry.message)
      const now = yield* Clock.currentTimeMillis
      yield* inbox.settle(entry)
      const { language } = yield* connections.get(entry.assistant)
      const said = saying({ words: catalogues[language], surface, now })
      yield* typeof said === "string"
        ? replies.say(entry.assistant, surface, () => said)
        : replies.show(entry.assistant, surface, `reply ${entry.message.id}`, () => said)
    },
    // The app was disconnected meanwhile, and its inbox went with it.
    Effect.catchTag("FeishuNotConnected", () => Effect.void),
    sql.withTransaction,
  )

  const ageOf = Effect.fnUntraced(
    function* ({ assistant, message, receivedAt }: Entry) {
      const lead = yield* api.clockLead(yield* connections.get(assistant))
      const now = yield* Clock.currentTimeMillis
      return leastAge({ written: now + lead - message.writtenAt, received: now - receivedAt })
    },
    Effect.catchTag("FeishuNotConnected", () => Effect.succeed(Infinity)),
  )

  const run: (entry: Entry, command: Command, role: Role) => Effect.Effect<unknown, Refusal | SqlError> = Effect.fn(
    "chat.run",
  )(function* (entry: Entry, command: Command, role: Role) {
    const { message, recovered } = entry
    const assistant = yield* assistants.get(entry.assistant)
    const surface = surfaceOf(message)
    const viewer = { surface, group: message.inGroup, guest: role === "guest" }
    const reply = (saying: (reader: Reader) => Saying) => answer(entry, saying)
    const rebound = (text: (reader: Reader) => string) => Effect.zipRight(reply(text), inbox.noteRebinding(entry))

    switch (command._tag) {
      case "Prompt":
        return yield* conversations.prompt({
          assistant,
          surface,
          messageId: message.id,
          ...(yield* intake.gather(entry)),
          recovered,
          alongside: ({ steered, waiting }) =>
            steered ? reply(({ words }) => (waiting ? words.steeredWhileWaiting : words.steered)) : inbox.settle(entry),
        })
      case "New":
        return yield* threads.create({
          assistant,
          viewer,
          workspace: yield* workspaceByName(assistant, command.workspace),
          alongside: ({ thread }) => rebound(({ words }) => words.created(thread.handle, folderName(thread.workspace))),
        })
      case "Takeover":
        return yield* threads.takeOver({
          assistant,
          viewer,
          handle: command.handle,
          force: command.force,
          alongside: (opened) => rebound((reader) => takeoverText(reader, opened)),
        })
      case "Stop":
        // The chat hears of it when the turn has really ended.
        yield* conversations.interrupt(assistant, surface, command.only)
        return yield* inbox.settle(entry)
      case "Decide": {
        const { response, handle, request } = command
        const age = request === undefined ? yield* ageOf(entry) : undefined
        const verdict = { assistant: assistant.name, surface, response, handle, request, age }
        // Whoever clicks is looking at the card, which shows the outcome: this click's, or an earlier one's.
        if (request !== undefined) {
          yield* Effect.catchTag(conversations.decide(verdict), "NothingToDecide", () => Effect.void)
          return yield* inbox.settle(entry)
        }
        const decided = yield* conversations.decide(verdict)
        return yield* reply(({ words }) => `[${decided.handle}] ${outcomeText(words, decided.response)}`)
      }
      case "Help":
        return yield* reply(({ words }) => words.help)
      case "Pair":
        return yield* reply(({ words }) => words.alreadyAllowed)
      case "Misused":
        return yield* reply(({ words }) => words.misused(command.name))
      case "Unknown":
        return yield* reply(({ words }) => words.unknownCommand(command.name, command.meant))
      default:
        return yield* reply(yield* runThreadCommand(assistant, viewer, command))
    }
  })

  return {
    answer,
    perform: (entry, command, role) =>
      Effect.catchAll(Effect.asVoid(run(entry, command, role)), (error) =>
        error._tag === "SqlError"
          ? Effect.fail(error)
          : answer(entry, (reader) => refusalSaying(reader, error, { command, inGroup: entry.message.inGroup })),
      ),
  }
})
