/** `ally show`. */
import * as Effect from "effect/Effect"
import type { TeamId } from "../../domain/recordIds.ts"
import type { EventPage } from "../../protocol/reads.ts"
import type { Account } from "../../record/Accounts.ts"
import { Collector } from "../../record/Collector.ts"
import { Journal } from "../../record/Journal.ts"
import { readTask } from "../../record/sync/serverLookups.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { action } from "../kit/command.ts"
import { type Span, styledResult } from "../kit/output.ts"
import { currentScreen } from "../kit/screen.ts"
import { eventSpans, taskHeading } from "./taskLists.ts"
import { moreWords, readingOptions, scopeToRead, taskArgument } from "./taskOptions.ts"

type Page = Pick<EventPage, "task" | "events" | "next">

const printPage = Effect.fnUntraced(function* ({ task, events, next }: Page, above: ReadonlyArray<Span>, below = "") {
  const screen = yield* currentScreen
  yield* styledResult({ task, events, next }, () => [
    ...above,
    ...events.flatMap((event, index) => [index > 0 || above.length > 0 ? "\n" : "", ...eventSpans(event, screen)]),
    below,
  ])
})

const printAlone = (page: Page): Effect.Effect<void> => printPage(page, taskHeading(page.task), moreWords(page.next))

const followTask = Effect.fnUntraced(function* (account: Account, team: TeamId | undefined, first: EventPage) {
  const { id } = first.task
  let { tail } = first
  const printRest = Effect.gen(function* () {
    const page = yield* readTask(account, id, { team, cursor: tail ?? undefined })
    if (page.events.length > 0) yield* printPage(page, [])
    tail = page.tail
    return page.next === null
  }).pipe(Effect.repeat({ until: (isLast) => isLast }), Effect.asVoid)

  yield* printPage(first, taskHeading(first.task))
  if (first.next !== null) yield* printRest
  return yield* (yield* SyncClient).follow(account, { team, cursor: first.changes }, (changes) =>
    changes.some(({ task }) => task === id) ? printRest : Effect.void,
  )
})

export const show = action(
  { id: taskArgument, ...readingOptions },
  Effect.fn("ally show")(function* (input) {
    const paging = { limit: input.limit, cursor: input.cursor }
    const scope = yield* scopeToRead(input)
    if (scope === undefined) {
      yield* (yield* Collector).drain
      return yield* printAlone(yield* (yield* Journal).events(input.id, paging))
    }
    const { account, team } = scope
    const page = yield* readTask(account, input.id, { ...paging, team })
    yield* input.follow ? followTask(account, team, page) : printAlone(page)
  }),
)
