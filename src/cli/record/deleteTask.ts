import * as Effect from "effect/Effect"
import { idPrefix, shortId } from "../../domain/naming.ts"
import { lines, oneLine } from "../../domain/text.ts"
import type { Account } from "../../record/Accounts.ts"
import { Collector } from "../../record/Collector.ts"
import { Journal, UnknownTask } from "../../record/Journal.ts"
import { findOwnTask } from "../../record/actions/shareActions.ts"
import { deleteTask } from "../../record/actions/syncActions.ts"
import { tellingHost } from "../../threads/HostSignal.ts"
import { action } from "../kit/command.ts"
import { switchOption } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { consent } from "../kit/prompts.ts"
import { STOPPED_HERE } from "../sync/syncWords.ts"
import { taskName } from "./taskLists.ts"
import { accountToRead, taskArgument } from "./taskOptions.ts"

const fromJournal = Effect.fnUntraced(function* (typed: string) {
  const journal = yield* Journal
  const { task } = yield* journal.events(typed, { limit: 1 })
  yield* consent(`Ally will remove ${taskName(task)} from this device for good. A copy on a server stays.`)
  yield* journal.forget(task.id)
  yield* result({ id: task.id, deleted: "local" }, `Removed ${taskName(task)} from this device.`)
})

const fromServer = Effect.fnUntraced(function* (account: Account, typed: string) {
  const { task, inJournal } = yield* findOwnTask(account, typed)
  yield* consent(`Ally will delete ${taskName(task)} from ${account.url} for good. It can never be uploaded again.`)
  const confirmed = yield* tellingHost(deleteTask(account, task.id))
  yield* result(
    { id: task.id, deleted: "server", confirmed, keptLocally: inJournal },
    lines(
      confirmed
        ? `Deleted ${taskName(task)} from the server.`
        : `${STOPPED_HERE}. The next sync deletes ${taskName(task)} from the server.`,
      inJournal
        ? `This device keeps its own copy. To remove that too: ally delete ${shortId(task.id)} --local`
        : `The device that recorded it keeps its own copy.`,
    ),
  )
})

export const remove = action(
  { id: taskArgument, local: switchOption("local", "Remove this device's copy, and leave the server's") },
  Effect.fn("ally delete")(function* ({ id, local }) {
    // A digit or two might fit one task by chance.
    if (idPrefix(id) === undefined) return yield* new UnknownTask({ typed: oneLine(id, 60) })
    yield* (yield* Collector).drain
    const account = yield* accountToRead(local)
    yield* account ? fromServer(account, id) : fromJournal(id)
  }),
)
