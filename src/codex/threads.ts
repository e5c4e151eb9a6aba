/** What Ally asks of Codex about threads, each as one call that hides the protocol's quirks. */
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { ThreadId } from "../domain/ids.ts"
import type { CodexClient } from "./CodexClient.ts"
import { type CodexError, isClosing, isHeldElsewhere, isUnknownThread } from "./errors.ts"
import { type CodexThread, shellPathConfig, type Turn } from "./protocol.ts"
import { answerOf } from "./turnText.ts"

// A thread with no item is not written to disk. A name would do too, but would stop Codex's automatic title.
const FIRST_ITEM = {
  type: "message",
  role: "developer",
  content: [{ type: "input_text", text: "The user may continue this thread from a terminal or from a chat app." }],
}

/** Starts a thread that survives the server being killed before its first prompt, and follows it. */
export const startThread = (
  codex: CodexClient,
  workspace: string,
  shellPath: string | null,
): Effect.Effect<ThreadId, CodexError> =>
  Effect.gen(function* () {
    const { thread } = yield* codex.request("thread/start", { cwd: workspace, config: shellPathConfig(shellPath) })
    codex.followed.add(thread.id)
    yield* codex.request("thread/inject_items", { threadId: thread.id, items: [FIRST_ITEM] })
    return thread.id
  })

interface Loadable {
  readonly id: ThreadId
  readonly shellPath: string | null
}

/** Loads the thread if need be and subscribes to it. Codex then replays the requests that wait in it. */
export const follow = (codex: CodexClient, thread: Loadable): Effect.Effect<void, CodexError> =>
  Effect.suspend(() =>
    codex.followed.has(thread.id)
      ? Effect.void
      : codex
          .request("thread/resume", {
            threadId: thread.id,
            excludeTurns: true,
            config: shellPathConfig(thread.shellPath),
          })
          .pipe(
            Effect.retry({ while: isClosing, schedule: Schedule.spaced("50 millis"), times: 100 }),
            Effect.map(() => void codex.followed.add(thread.id)),
          ),
  )

/** Has a thread that is followed stream its messages too, until it is unfollowed. They are for show, so this never fails. */
export const followText = (codex: CodexClient, thread: Loadable): Effect.Effect<void> =>
  Effect.suspend(() =>
    codex.textFeed && codex.followed.has(thread.id) ? Effect.ignore(follow(codex.textFeed, thread)) : Effect.void,
  )

/** Codex unloads a thread, and frees its lock, once nobody follows it. */
export const unfollow = (codex: CodexClient, threadId: ThreadId): Effect.Effect<void, CodexError> =>
  Effect.gen(function* () {
    for (const each of [codex.textFeed, codex]) {
      if (each?.followed.delete(threadId)) yield* each.request("thread/unsubscribe", { threadId })
    }
  })

/** Newest first. A summary holds each turn's first prompt and its final answer. */
export const recentTurns = (
  codex: CodexClient,
  threadId: ThreadId,
  limit: number,
  itemsView: "summary" | "full" = "summary",
): Effect.Effect<ReadonlyArray<Turn>, CodexError> =>
  Effect.map(codex.request("thread/turns/list", { threadId, limit, itemsView }), ({ data }) => data)

/** After a crash, Codex lists the last things that happened in a thread only once that is loaded again. */
export const turnsSinceCrash = (
  codex: CodexClient,
  thread: Loadable,
  limit: number,
  itemsView?: "full",
): Effect.Effect<ReadonlyArray<Turn>, CodexError> =>
  follow(codex, thread).pipe(
    Effect.catchIf(isHeldElsewhere, () => Effect.void),
    Effect.zipRight(recentTurns(codex, thread.id, limit, itemsView)),
    Effect.catchIf(isUnknownThread, () => Effect.succeed([])),
  )

/** A summary or a notification holds only the last piece of an answer. This gives a recent turn with all its items. */
export const withWholeAnswer = (codex: CodexClient, threadId: ThreadId, turn: Turn): Effect.Effect<Turn> =>
  recentTurns(codex, threadId, 2, "full").pipe(
    Effect.map((turns) => turns.find(({ id }) => id === turn.id)?.items ?? []),
    Effect.orElseSucceed(() => []),
    // The history can be a moment behind the notification.
    Effect.map((items) => ({
      ...turn,
      items: answerOf({ ...turn, items }).endsWith(answerOf(turn)) ? items : [...items, ...turn.items],
    })),
  )

export const readThread = (codex: CodexClient, threadId: string): Effect.Effect<CodexThread | undefined, CodexError> =>
  codex.request("thread/read", { threadId }).pipe(
    Effect.map(({ thread }) => thread),
    Effect.catchIf(isUnknownThread, () => Effect.succeed(undefined)),
  )

/** The thread that a person began: the thread itself, or the one whose subagent it is. */
export const rootOf = (codex: CodexClient, threadId: ThreadId): Effect.Effect<ThreadId, CodexError> =>
  Effect.flatMap(readThread(codex, threadId), (thread) =>
    thread?.parentThreadId ? rootOf(codex, thread.parentThreadId) : Effect.succeed(threadId),
  )

/** Every thread that a person began in exactly one of `folders`, or anywhere, with any model provider, newest first. */
export const listThreads = (
  codex: CodexClient,
  folders: ReadonlyArray<string> | null,
  { archived = false }: { readonly archived?: boolean } = {},
): Effect.Effect<ReadonlyArray<CodexThread>, CodexError> =>
  Effect.gen(function* () {
    const threads: Array<CodexThread> = []
    let cursor: string | null = null
    do {
      const page: { data: ReadonlyArray<CodexThread>; nextCursor: string | null } = yield* codex.request(
        "thread/list",
        {
          cwd: folders,
          archived,
          cursor,
          limit: 100,
          sortKey: "updated_at",
          modelProviders: [],
          sourceKinds: ["cli", "vscode", "exec", "appServer"],
        },
      )
      threads.push(...page.data)
      cursor = page.nextCursor
    } while (cursor !== null)
    return threads
  })

export const needsLogin = (codex: CodexClient): Effect.Effect<boolean, CodexError> =>
  Effect.map(codex.request("account/read", {}), ({ account, requiresOpenaiAuth }) => requiresOpenaiAuth && !account)
