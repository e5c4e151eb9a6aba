/** The commands that show or arrange threads. None of them writes to a thread, or changes a binding or an owner. */
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { fenced, lines } from "../../domain/text.ts"
import type { Assistant } from "../../domain/assistant.ts"
import { readHandle } from "../../domain/handle.ts"
import type { Handle } from "../../domain/ids.ts"
import type { ChatSurface } from "../../domain/surface.ts"
import { continueCommand, type Thread, type Viewer } from "../../domain/thread.ts"
import { Attachments } from "../../threads/Attachments.ts"
import { Conversations } from "../../threads/Conversations.ts"
import { ThreadActions } from "../../threads/ThreadActions.ts"
import { Watches } from "../../threads/Watches.ts"
import type { Command } from "./commands.ts"
import { choiceCard, listingCard, type Reader, type Saying, statusCard, watchedCard } from "../words/threadCards.ts"
import type { Refusal } from "../words/refusals.ts"

type Tag = "Threads" | "Status" | "Codex" | "Rename" | "Archive" | "Attach" | "AttachAll" | "Watch" | "Unwatch"

export type ThreadCommandNeeds = ThreadActions | Conversations | Attachments | Watches

export type RunThreadCommand = (
  assistant: Assistant,
  viewer: Viewer & { readonly surface: ChatSurface },
  command: Extract<Command, { readonly _tag: Tag }>,
) => Effect.Effect<(reader: Reader) => Saying, Refusal | SqlError>

export const makeThreadCommands: Effect.Effect<RunThreadCommand, never, ThreadCommandNeeds> = Effect.gen(function* () {
  const threads = yield* ThreadActions
  const conversations = yield* Conversations
  const attachments = yield* Attachments
  const watches = yield* Watches

  const boundIfAny = (assistant: Assistant, surface: ChatSurface): Effect.Effect<Thread | undefined, SqlError> =>
    Effect.catchTag(threads.bound(assistant, surface), "NotBound", () => Effect.succeed(undefined))

  /** Those of the threads that exist for this viewer, as it may see them. */
  const visible = (assistant: Assistant, viewer: Viewer, handles: ReadonlyArray<Handle>) =>
    Effect.map(threads.list(assistant, viewer, { archived: true }), (listing) =>
      listing.threads.filter(({ handle }) => handles.includes(handle)),
    )

  return Effect.fn("chat.threadCommand")(function* (assistant, viewer, command) {
    const { surface } = viewer
    const watched = watches.watchedBy(assistant.name, surface).pipe(
      Effect.flatMap((handles) => (handles.length === 0 ? Effect.succeed([]) : visible(assistant, viewer, handles))),
      Effect.map((all) => all.map(({ handle }) => handle)),
    )
    const announceAttached = Effect.fnUntraced(function* (attached: ReadonlyArray<Thread>) {
      const shown = yield* visible(
        assistant,
        viewer,
        attached.map(({ handle }) => handle),
      )
      return (reader: Reader): Saying =>
        shown.length === 0 ? reader.words.nothingToAttach : choiceCard(reader, reader.words.attached, "takeover", shown)
    })

    switch (command._tag) {
      case "Threads": {
        const listing = yield* threads.list(assistant, viewer, { archived: command.archived })
        return (reader: Reader) => listingCard(reader, listing)
      }
      case "Status": {
        const thread = yield* boundIfAny(assistant, surface)
        const bound = thread && { thread, state: yield* conversations.stateOf(thread.handle) }
        const handles = yield* watched
        return (reader: Reader) => statusCard(reader, bound, handles)
      }
      case "Codex": {
        const thread = yield* threads.bound(assistant, surface)
        return ({ words }: Reader) => lines(words.backToTerminal(thread.handle), fenced(continueCommand(thread)))
      }
      case "Rename": {
        const { handle, title } = yield* threads.rename(
          (yield* threads.bound(assistant, surface)).handle,
          command.title,
        )
        return ({ words }: Reader) => words.renamed(handle, title)
      }
      case "Archive": {
        const named = command.handle ?? (yield* threads.bound(assistant, surface)).handle
        const { handle } = yield* threads.setArchived((yield* threads.select(assistant, viewer, named)).handle, true)
        return ({ words }: Reader) => words.putAway(handle)
      }
      case "Attach": {
        const { reference } = command
        const attaching =
          reference === undefined ? attachments.attachOnly(assistant) : attachments.attach(assistant, reference)
        return yield* announceAttached([yield* attaching])
      }
      case "AttachAll":
        return yield* announceAttached(yield* attachments.attachAll(assistant))
      case "Watch": {
        const named = command.handle ?? (yield* boundIfAny(assistant, surface))?.handle
        const { handle, owner } = yield* threads.select(assistant, viewer, named)
        yield* watches.add(viewer, handle)
        // A request that already waits will not be announced again.
        const waiting = owner !== surface && (yield* conversations.stateOf(handle)) === "waiting"
        return (reader: Reader): Saying => {
          const text = reader.words.watching(handle)
          return waiting ? watchedCard(reader, handle, { event: "waiting", owner, text }) : text
        }
      }
      case "Unwatch": {
        const named = command.handle === undefined ? undefined : readHandle(command.handle)
        const ended = (yield* watched).filter((handle) => handle === (named ?? handle))
        yield* Effect.forEach(ended, (handle) => watches.remove(surface, handle))
        return ({ words }: Reader) => (ended.length === 0 ? words.notWatching : words.unwatched(ended))
      }
    }
  })
})
