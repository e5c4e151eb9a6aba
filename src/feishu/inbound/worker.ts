/** Works through the inbox, each chat or topic in order and apart from the others, and decides which messages are run at all. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { makeLanes } from "../../domain/lanes.ts"
import { BindingService } from "../../threads/BindingService.ts"
import { Access } from "../Access.ts"
import { readAction } from "../words/buttons.ts"
import { type ChatNeeds, makeChatActions } from "./chatActions.ts"
import { Command, parseCommand } from "./commands.ts"
import { Connections } from "../Connections.ts"
import { FeishuApi } from "../FeishuApi.ts"
import { admission, isHeard } from "./guests.ts"
import { type Entry, Inbox, surfaceOf } from "../Inbox.ts"
import { Replies } from "../Replies.ts"
import { lateness } from "./lateness.ts"
import { excerptOf, holdsMore } from "./message.ts"

export type WorkerNeeds = ChatNeeds | Access | BindingService

const commandOf = ({ message, action }: Entry): Command => {
  if (action !== null) return readAction(action) ?? Command.Help()
  if (message.text === "" && holdsMore(message)) return Command.Prompt({ text: "" })
  return parseCommand(message.text, { withImages: message.attachments.length > 0 })
}

const patiently = Schedule.union(Schedule.exponential("500 millis"), Schedule.spaced("30 seconds"))

/** A chat waits for a busy or full database, since no later message may overtake the one at hand. */
const outwaitDatabase = <A, E extends { readonly _tag: string }>(step: Effect.Effect<A, E>): Effect.Effect<A, E> =>
  Effect.retry(step, {
    schedule: patiently,
    while: ({ _tag }) => _tag === "SqlError",
  })

export const startWorker: Effect.Effect<void, never, WorkerNeeds | Scope.Scope> = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  const inbox = yield* Inbox
  const access = yield* Access
  const connections = yield* Connections
  const bindings = yield* BindingService
  const api = yield* FeishuApi
  const replies = yield* Replies
  const { answer, perform } = yield* makeChatActions
  const [groups, surfaces] = [yield* makeLanes<string>(), yield* makeLanes<string>()]

  /** A stranger can pair, in private, and is otherwise not even told that someone is listening. */
  const meetStranger = Effect.fn("worker.meetStranger")(function* (entry: Entry, command: Command) {
    const { assistant, message } = entry
    const outcome =
      command._tag === "Pair" && !message.inGroup
        ? yield* access.redeem(assistant, message.sender, command.code)
        : "closed"
    yield* inbox.discard(entry)
    if (outcome === "closed") return
    yield* replies.sayToAnyone(assistant, surfaceOf(message), (words) => words.pairing[outcome])
  }, sql.withTransaction)

  /**
   * The event for a topic's first message may name no topic. Feishu is asked until it has placed one of the group's
   * messages outside any topic, which makes the group an ordinary one. A click takes its place from its card.
   */
  const withTopic = Effect.fn("worker.withTopic")(function* (entry: Entry) {
    const { assistant, message } = entry
    if (message.topicId !== undefined || entry.action !== null || (yield* inbox.isInOrdinaryGroup(entry))) return entry
    if (!isHeard(yield* access.roleOf(assistant, message.sender), true)) return entry
    const topicId = yield* connections.get(assistant).pipe(
      Effect.flatMap((app) => api.message(app, message.id)),
      // A guess could put a topic's first message in the group's own thread.
      Effect.retry({
        schedule: patiently,
        while: (error) => error._tag === "FeishuError" && error.reason === "Unavailable",
      }),
      Effect.map((found) => found.thread_id || undefined),
      Effect.tap((found) => (found === undefined ? inbox.noteOrdinaryGroup(entry) : Effect.void)),
      Effect.catchTag("FeishuError", "FeishuNotConnected", () => Effect.succeed(undefined)),
    )
    return { ...entry, message: { ...message, topicId } }
  })

  /** The time now, and the entry, by Feishu's clock. A click was timed by this machine's. */
  const inFeishuTime = Effect.fnUntraced(function* (entry: Entry) {
    const lead = yield* connections.get(entry.assistant).pipe(
      Effect.flatMap(api.clockLead),
      Effect.catchTag("FeishuNotConnected", () => Effect.succeed(0)),
    )
    const now = (yield* Clock.currentTimeMillis) + lead
    const writtenAt = entry.action === null ? entry.message.writtenAt : Math.min(entry.message.writtenAt + lead, now)
    return { now, entry: { ...entry, message: { ...entry.message, writtenAt } } }
  })

  const work = Effect.fn("worker.work")(function* (received: Entry) {
    const { assistant, message } = received
    const command = commandOf(received)
    const role = yield* access.roleOf(assistant, message.sender)
    // A code that a group has seen, or that its holder turned out not to need, must not stay valid.
    if (command._tag === "Pair" && (role === "allowed" || message.inGroup)) {
      yield* access.withdrawCode(assistant, command.code)
    }
    if (role === undefined || !isHeard(role, message.inGroup)) return yield* meetStranger(received, command)

    const { now, entry } = yield* inFeishuTime(received)
    const bound = role === "guest" && (yield* bindings.boundThread(assistant, surfaceOf(entry.message))) !== undefined
    if (admission(role, command, { inGroup: message.inGroup, bound }) !== "admitted") {
      return yield* answer(entry, ({ words }) => words.notForGuests)
    }
    const history = yield* inbox.history(assistant, surfaceOf(entry.message))
    // A click is never redelivered, and its time is known only to the second.
    const reboundAt = entry.action === null ? (history?.reboundAt ?? undefined) : undefined
    const late = lateness({ writtenAt: entry.message.writtenAt, reboundAt, now })
    if (late !== undefined) {
      return yield* answer(entry, ({ words }) => words[entry.recovered ? "abandoned" : late](excerptOf(message)))
    }
    yield* Effect.tapDefect(perform(entry, command, role), () => answer(entry, ({ words }) => words.internalError))
  })

  const queueOnSurface = (entry: Entry) =>
    surfaces.submit(
      `${entry.assistant} ${surfaceOf(entry.message)}`,
      Effect.catchTag(work(entry), "SqlError", () => outwaitDatabase(work({ ...entry, recovered: true }))),
    )

  // A group's messages find their topics in order, so that none overtakes the first of its topic.
  const queue = (entry: Entry) =>
    entry.message.inGroup
      ? groups.submit(
          `${entry.assistant} ${entry.message.chatId}`,
          Effect.flatMap(outwaitDatabase(withTopic(entry)), queueOnSurface),
        )
      : queueOnSurface(entry)

  yield* inbox.take.pipe(Effect.flatMap(queue), Effect.forever, Effect.forkScoped)
})
