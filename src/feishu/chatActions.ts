/** Carries out what an allowed person asked for: calls the shared action, and words its result. */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { folderName, workspaceByName } from "../domain/assistant.ts"
import { continueCommand } from "../domain/thread.ts"
import { Assistants } from "../threads/Assistants.ts"
import { Conversations } from "../threads/Conversations.ts"
import { ThreadActions } from "../threads/ThreadActions.ts"
import type { Command } from "./commands.ts"
import { type Entry, Inbox, surfaceOf } from "./Inbox.ts"
import { Intake } from "./Intake.ts"
import { fenced } from "./post.ts"
import { Replies } from "./Replies.ts"
import { listingText, type Reader, type Refusal, refusalText, takeoverText } from "./wording.ts"

export type ChatNeeds = SqlClient.SqlClient | Inbox | Intake | Replies | Assistants | ThreadActions | Conversations

export interface ChatActions {
  /** Settles a message and queues the answer to it, both or neither. */
  readonly answer: (entry: Entry, text: (reader: Reader) => string) => Effect.Effect<void, SqlError>
  /** Settles the message, whether its command succeeds or is refused. */
  readonly perform: (entry: Entry, command: Command) => Effect.Effect<void, SqlError>
}

export const makeChatActions: Effect.Effect<ChatActions, never, ChatNeeds> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const inbox = yield* Inbox
  const intake = yield* Intake
  const replies = yield* Replies
  const assistants = yield* Assistants
  const threads = yield* ThreadActions
  const conversations = yield* Conversations

  const answer: ChatActions["answer"] = Effect.fn("chat.answer")(function* (entry, text) {
    const surface = surfaceOf(entry.message)
    const now = yield* Clock.currentTimeMillis
    yield* inbox.settle(entry)
    yield* replies.say(entry.assistant, surface, (words) => text({ words, surface, now }))
  }, sql.withTransaction)

  const run: (entry: Entry, command: Command) => Effect.Effect<unknown, Refusal | SqlError> = Effect.fn("chat.run")(
    function* (entry: Entry, command: Command) {
      const { message, recovered, receivedAt } = entry
      const assistant = yield* assistants.get(entry.assistant)
      const surface = surfaceOf(message)
      const viewer = { surface, group: message.inGroup }
      const reply = (text: (reader: Reader) => string) => answer(entry, text)
      const rebound = (text: (reader: Reader) => string) => Effect.zipRight(reply(text), inbox.noteRebinding(entry))

      switch (command._tag) {
        case "Prompt":
          return yield* conversations.prompt({
            assistant,
            surface,
            messageId: message.id,
            ...(yield* intake.gather(entry)),
            recovered,
            alongside: ({ steered }) => (steered ? reply(({ words }) => words.steered) : inbox.settle(entry)),
          })
        case "New":
          return yield* threads.create({
            assistant,
            viewer,
            workspace: yield* workspaceByName(assistant, command.workspace),
            alongside: ({ thread }) =>
              rebound(({ words }) => words.created(thread.handle, folderName(thread.workspace))),
          })
        case "Takeover":
          return yield* threads.takeOver({
            assistant,
            viewer,
            handle: command.handle,
            force: command.force,
            alongside: (opened) => rebound((reader) => takeoverText(reader, opened)),
          })
        case "Threads": {
          const listing = yield* threads.list(assistant, viewer, { archived: command.archived })
          return yield* reply((reader) => listingText(reader, listing))
        }
        case "Codex": {
          const thread = yield* threads.bound(assistant, surface)
          return yield* reply(
            ({ words }) => `${words.backToTerminal(thread.handle)}\n${fenced(continueCommand(thread))}`,
          )
        }
        case "Stop":
          // The chat hears of it when the turn has really ended.
          yield* conversations.interrupt(assistant, surface)
          return yield* inbox.settle(entry)
        case "Decide": {
          const { approve, handle } = command
          const response = approve ? "accept" : "decline"
          const decided = yield* conversations.decide({
            assistant: assistant.name,
            surface,
            response,
            handle,
            receivedAt,
          })
          return yield* reply(({ words }) => `[${decided}] ${approve ? words.approved : words.denied}`)
        }
        case "Help":
          return yield* reply(({ words }) => words.help)
        case "Pair":
          return yield* reply(({ words }) => words.alreadyAllowed)
        case "Misused":
          return yield* reply(({ words }) => words.misused(command.name))
        case "Unknown":
          return yield* reply(({ words }) => words.unknownCommand(command.name))
      }
    },
  )

  return {
    answer,
    perform: (entry, command) =>
      Effect.catchAll(Effect.asVoid(run(entry, command)), (error) =>
        error._tag === "SqlError" ? Effect.fail(error) : answer(entry, (reader) => refusalText(reader, error)),
      ),
  }
})
