/** `ally link` and `ally unlink`. */
import * as Effect from "effect/Effect"
import { shortId } from "../../domain/naming.ts"
import { lines } from "../../domain/text.ts"
import { Accounts } from "../../record/Accounts.ts"
import { readTask } from "../../record/sync/serverLookups.ts"
import { SyncClient } from "../../record/SyncClient.ts"
import { action } from "../kit/command.ts"
import { argument } from "../kit/options.ts"
import { result } from "../kit/output.ts"
import { taskName } from "./taskLists.ts"
import { taskArgument } from "./taskOptions.ts"

export const link = action(
  {
    id: taskArgument,
    other: argument("OTHER", "The task that becomes part of it"),
  },
  Effect.fn("ally link")(function* (input) {
    const account = yield* (yield* Accounts).current
    const { task } = yield* readTask(account, input.id, { limit: 1 })
    const { task: other } = yield* readTask(account, input.other, { limit: 1 })
    const request = { path: { task: task.id }, payload: { other: other.id } }
    yield* (yield* SyncClient).call(account, (api) => api.records.linkTask(request))
    yield* result(
      { id: task.id, linked: other.id },
      lines(
        `You now see ${taskName(other)} as part of ${taskName(task)}. No team sees more than it did.`,
        `To undo it: ally unlink ${shortId(task.id)}`,
      ),
    )
  }),
)

export const unlink = action(
  { id: taskArgument },
  Effect.fn("ally unlink")(function* ({ id }) {
    const account = yield* (yield* Accounts).current
    const { task } = yield* readTask(account, id, { limit: 1 })
    yield* (yield* SyncClient).call(account, (api) => api.records.unlinkTask({ path: { task: task.id } }))
    yield* result({ id: task.id, linked: null }, `The parts of ${taskName(task)} are tasks of their own again.`)
  }),
)
