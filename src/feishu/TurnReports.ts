/**
 * Tells a chat how a turn goes and how it ended.
 *
 * - A turn has at most one progress card in a chat, and none if it is over at once.
 * - The end is a message of its own, which neither needs that card nor waits for it.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import type { ThreadId } from "../domain/ids.ts"
import { logFailure } from "../domain/logFailure.ts"
import type { ChatSurface } from "../domain/surface.ts"
import { clip, oneLine } from "../domain/text.ts"
import type { Notice, Telling } from "../threads/Audience.ts"
import { AwaitedTurns } from "../threads/AwaitedTurns.ts"
import { type LiveTurn, LiveTurns } from "../threads/LiveTurns.ts"
import { actions } from "./words/buttons.ts"
import type { Card } from "./outbound/card.ts"
import type { Catalogue } from "./words/catalogue.ts"
import { Connections } from "./Connections.ts"
import { Replies } from "./Replies.ts"
import type { Progress } from "./settings.ts"

export type TurnNotice = Extract<
  Notice,
  { _tag: "Working" | "Answered" | "TurnInterrupted" | "TurnFailed" | "TurnLost" }
>
type End = Exclude<TurnNotice, { _tag: "Working" }>

export interface TurnInChat extends Pick<Telling, "assistant" | "handle" | "turn"> {
  readonly surface: ChatSurface
}

export class TurnReports extends Context.Tag("ally/feishu/TurnReports")<
  TurnReports,
  {
    /** `Working` keeps a progress card up to date from then on. Any other notice queues the end, and closes that card. */
    readonly tell: (turn: TurnInChat, notice: TurnNotice) => Effect.Effect<void, SqlError>
  }
>() {}

/** Seconds until the card is next updated. Each update is a call of the tenant's monthly quota. */
const pauses: Readonly<Record<Progress, (updates: number) => number>> = {
  sparing: (updates) => (updates === 0 ? 2 : Math.min(Math.round(10 * 1.5 ** updates), 300)),
  lively: (updates) => (updates === 0 ? 1 : 3),
}

const keyPrefix = "progress "
const keyOf = ({ handle, turn }: TurnInChat): string => `${keyPrefix}${handle} ${turn}`
const handleIn = (key: string): string => key.split(" ")[1] ?? ""

type State = keyof Catalogue["progress"]["states"]

const tones: Readonly<Record<State, Card["tone"]>> = {
  working: "busy",
  done: "success",
  stopped: "neutral",
  failed: "failure",
  gone: "neutral",
}

const endStates: Readonly<Record<End["_tag"], State>> = {
  Answered: "done",
  TurnInterrupted: "stopped",
  TurnFailed: "failed",
  TurnLost: "failed",
}

const stateCard = ({ progress }: Catalogue, handle: string, state: State, millis?: number): Card => {
  const seconds = Math.floor(Math.max(0, millis ?? 0) / 1000)
  const elapsed = millis === undefined ? "" : ` · ${progress.elapsed(Math.floor(seconds / 60), seconds % 60)}`
  return { title: `[${handle}] ${progress.states[state]}${elapsed}`, tone: tones[state], body: [], buttons: [] }
}

type Sight = Pick<LiveTurn, "activity" | "text">

const sightOf = (live: LiveTurn | undefined): Sight => ({
  activity: { kind: live?.activity.kind ?? "thinking", detail: oneLine(live?.activity.detail ?? "", 200) },
  text: clip(live?.text ?? "", 3000),
})

const busyCard = (words: Catalogue, { handle, turn }: TurnInChat, { activity, text }: Sight, millis: number): Card => ({
  ...stateCard(words, handle, "working", millis),
  body: [
    { text: `${words.progress.activities[activity.kind]} ${activity.detail}`.trim() },
    ...(text.trim() === "" ? [] : [{ markdown: text }]),
  ],
  buttons: [{ label: words.progress.stop, style: "danger", action: actions.stop(handle, turn) }],
})

const endText = (words: Catalogue, end: End): string => {
  switch (end._tag) {
    case "Answered":
      return words.emptyAnswer
    case "TurnInterrupted":
      return words.interrupted
    case "TurnFailed":
      return words.failed(oneLine(end.reason, 500))
    case "TurnLost":
      return words.lost
  }
}

type Needs = SqlClient.SqlClient | Replies | Connections | LiveTurns | AwaitedTurns

export const layer: Layer.Layer<TurnReports, SqlError, Needs> = Layer.scoped(
  TurnReports,
  Effect.gen(function* () {
    const sql = yield* SqlClient.SqlClient
    const [replies, connections, live, awaited] = yield* Effect.all([Replies, Connections, LiveTurns, AwaitedTurns])
    // Followers run outside the transaction of the notice that starts them.
    const fork = yield* FiberSet.makeRuntime()
    const startTimes = new Map<string, number>()
    const nameOf = (to: TurnInChat): string => `${to.surface} ${to.turn}`

    const close = Effect.fnUntraced(function* (to: TurnInChat, state: State) {
      const startedAt = startTimes.get(nameOf(to))
      startTimes.delete(nameOf(to))
      const millis = startedAt === undefined ? undefined : (yield* Clock.currentTimeMillis) - startedAt
      yield* replies.amend(to.assistant, to.surface, keyOf(to), (words) => stateCard(words, to.handle, state, millis))
    })

    const follow = Effect.fnUntraced(function* (to: TurnInChat, thread: ThreadId, startedAt: number) {
      let shown = ""
      /** Says whether the turn goes on. As one transaction, it cannot reopen a card that the turn's end has closed. */
      const update = Effect.gen(function* () {
        if (!startTimes.has(nameOf(to))) return false
        // A chat that lost the thread in mid-turn may not be told of the end.
        if (!(yield* awaited.inThread(thread)).some(({ turn, surface }) => turn === to.turn && surface === to.surface))
          return yield* Effect.as(close(to, "gone"), false)

        const current = live.current(thread)
        const sight = sightOf(current?.turn === to.turn ? current : undefined)
        const millis = (yield* Clock.currentTimeMillis) - startedAt
        const news = JSON.stringify([sight, Math.floor(millis / 60_000)])
        if (news !== shown)
          yield* replies.show(to.assistant, to.surface, keyOf(to), (words) => busyCard(words, to, sight, millis))
        shown = news
        return true
      }).pipe(sql.withTransaction)

      const pause = pauses[(yield* connections.get(to.assistant)).progress]
      for (let updates = 0; ; updates++) {
        yield* Effect.sleep(pause(updates) * 1000)
        if (!startTimes.has(nameOf(to)) || !(yield* update)) return
      }
    })

    // These are a dead host's. A turn that still runs is told of again, which reopens its card.
    for (const { assistant, surface, key } of yield* replies.withButtons(keyPrefix))
      yield* replies.amend(assistant, surface, key, (words) => stateCard(words, handleIn(key), "gone"))

    return TurnReports.of({
      tell: Effect.fn("TurnReports.tell")(function* (to, notice) {
        const { assistant, surface, handle } = to
        if (notice._tag === "Working") {
          if (startTimes.has(nameOf(to))) return
          const current = live.current(notice.thread)
          const startedAt = current?.turn === to.turn ? current.startedAt : yield* Clock.currentTimeMillis
          startTimes.set(nameOf(to), startedAt)
          return void fork(logFailure(follow(to, notice.thread, startedAt)))
        }
        yield* notice._tag === "Answered" && notice.answer.trim() !== ""
          ? replies.answer(assistant, surface, `[${handle}]`, notice.answer)
          : replies.say(assistant, surface, (words) => `[${handle}]\n${endText(words, notice)}`)
        yield* close(to, endStates[notice._tag])
      }),
    })
  }),
)
