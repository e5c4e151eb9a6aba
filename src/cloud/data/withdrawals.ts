/**
 * What was taken back after a backup was made, which only the former database knows. Repeating it can only narrow
 * access, and names everything by its random id, so a former database that is older or another server's does no harm.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { DeviceId, TaskId, TeamId, UserId } from "../../domain/recordIds.ts"
import { rowsOf } from "../../sql/rows.ts"
import { connect } from "../ServerDatabase.ts"
import { unlinkTask } from "../repo/links.ts"
import { removeMember } from "../repo/members.ts"
import type { Query } from "../repo/scopes.ts"
import { deleteTask } from "../repo/tasks.ts"
import type { SearchIndex } from "../SearchIndex.ts"
import type { DataJob } from "./errors.ts"
import { requireServerDatabase } from "./existing.ts"

const Task = Schema.Struct({ id: TaskId, owner: UserId })
const User = Schema.Struct({ id: UserId })
const Device = Schema.Struct({ id: DeviceId })
const Membership = Schema.Struct({ team: TeamId, member: UserId, epoch: Schema.Number })

export interface Withdrawals {
  readonly tasks: ReadonlyArray<typeof Task.Type>
  readonly users: ReadonlyArray<typeof User.Type>
  readonly devices: ReadonlyArray<typeof Device.Type>
  readonly memberships: ReadonlyArray<typeof Membership.Type>
}

/** How many of them the backup did not have. */
export interface Repeated {
  readonly deletedTasks: number
  readonly disabledUsers: number
  readonly revokedDevices: number
  readonly removedMembers: number
}

export const withdrawalsIn: (former: string) => DataJob<Withdrawals> = Effect.fnUntraced(function* (former) {
  yield* requireServerDatabase(former)
  const sql = yield* connect(former)
  return yield* Effect.all({
    tasks: rowsOf(Task)(sql`SELECT id, owner FROM tasks WHERE deleted_seq IS NOT NULL`),
    users: rowsOf(User)(sql`SELECT id FROM users WHERE disabled = 1`),
    devices: rowsOf(Device)(sql`SELECT id FROM devices WHERE state = 'revoked'`),
    memberships: rowsOf(Membership)(sql`SELECT team, member, epoch FROM memberships WHERE role IS NULL`),
  })
}, Effect.scoped)

type Repeating<A> = Effect.Effect<A, SqlError, SqlClient.SqlClient | SearchIndex>

const found = (rows: Query<ReadonlyArray<unknown>>): Query<boolean> => Effect.map(rows, ({ length }) => length > 0)

const countOf = <A>(all: ReadonlyArray<A>, repeat: (each: A) => Repeating<boolean>): Repeating<number> =>
  Effect.map(Effect.filter(all, repeat), ({ length }) => length)

export const repeatWithdrawals: (withdrawals: Withdrawals) => Repeating<Repeated> = Effect.fnUntraced(function* ({
  tasks,
  users,
  devices,
  memberships,
}) {
  const sql = yield* SqlClient.SqlClient

  const deleteAgain = Effect.fnUntraced(function* ({ id, owner }: typeof Task.Type) {
    const isDue = yield* found(sql`
      SELECT 1 FROM users WHERE id = ${owner} AND NOT EXISTS (SELECT 1 FROM tasks WHERE id = ${id} AND deleted_seq IS NOT NULL)`)
    if (!isDue) return false
    // A link may have been undone since, and a deletion takes all that is linked.
    yield* Effect.catchTag(unlinkTask(owner, id), "NotFound", () => Effect.void)
    yield* deleteTask(owner, id)
    return true
  })

  const removeAgain = Effect.fnUntraced(function* ({ team, member, epoch }: typeof Membership.Type) {
    const isDue = yield* found(
      sql`SELECT 1 FROM memberships WHERE team = ${team} AND member = ${member} AND epoch < ${epoch}`,
    )
    if (!isDue) return false
    // A team's last owner cannot leave, and the report lists them.
    return yield* Effect.matchEffect(removeMember({ actor: member, team }, member), {
      onSuccess: () => Effect.succeed(true),
      onFailure: (error) => (error._tag === "SqlError" ? Effect.fail(error) : Effect.succeed(false)),
    })
  })

  return yield* Effect.all({
    deletedTasks: countOf(tasks, deleteAgain),
    disabledUsers: countOf(users, ({ id }) =>
      found(sql`UPDATE users SET disabled = 1 WHERE id = ${id} AND disabled = 0 RETURNING id`),
    ),
    revokedDevices: countOf(devices, ({ id }) =>
      found(
        sql`UPDATE devices SET state = 'revoked', epoch = epoch + 1 WHERE id = ${id} AND state <> 'revoked' RETURNING id`,
      ),
    ),
    removedMembers: countOf(memberships, removeAgain),
  })
})
