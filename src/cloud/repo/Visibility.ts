/**
 * The one predicate that decides what a reader sees.
 *
 * - A reader sees all of their own record, and of a team's only what live grants cover while they are its member.
 * - A `Visibility` comes only from `Visibility.of`, and every query that it runs has the predicate in its FROM clause.
 * - Code that reads for a caller is handed a `Visibility` and no `SqlClient`, so it cannot leave the predicate out.
 */
import * as SqlClient from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import type { Fragment } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { TeamId, UserId } from "../../domain/recordIds.ts"
import { LEAST_ROLE, may, Role } from "../../domain/teamRules.ts"
import { NotFound, RoleRequired } from "../../protocol/errors.ts"
import { oneOf, prepared } from "../../sql/prepared.ts"
import { firstRowOf } from "../../sql/rows.ts"

type Rows = Effect.Effect<ReadonlyArray<unknown>, SqlError>

const Access = Schema.Struct({ seq: Schema.Number, epoch: Schema.Number, role: Role })
const accessRow = firstRowOf(Access)

export class Visibility {
  readonly #sql: SqlClient.SqlClient
  readonly #isMember: Fragment
  readonly #role: Role
  readonly reader: UserId
  readonly team: TeamId | undefined
  /** The reader's own id, or the team's. */
  readonly scope: string
  /** The reader's membership epoch. A cursor from another epoch is dead. */
  readonly accessVersion: number
  /** The scope's counter, read before anything else, so that a feed from here misses nothing. */
  readonly seq: number
  /** A FROM clause of the visible tasks: `l` is the listing, `t` the task and, for a team, `g` its grant. */
  readonly listings: Fragment
  /** A FROM clause of the visible events: `e` is the event, `t` its task and `l` the listing that shows it. */
  readonly events: Fragment

  private constructor(sql: SqlClient.SqlClient, reader: UserId, team: TeamId | undefined, access: typeof Access.Type) {
    this.#sql = sql
    this.#role = access.role
    this.reader = reader
    this.team = team
    this.scope = team ?? reader
    this.accessVersion = access.epoch
    this.seq = access.seq

    // Asked again in every statement, so that a removal which commits between two of them holds for the second.
    this.#isMember =
      team === undefined
        ? sql`1 = 1`
        : sql`EXISTS (SELECT 1 FROM memberships WHERE team = ${team} AND member = ${reader} AND epoch = ${access.epoch})`
    const listed = sql`l.scope = ${this.scope} AND l.summary IS NOT NULL AND ${this.#isMember}`
    // Without statistics PostgreSQL would take these two for rare, and begin with every live grant. CASE hides them.
    const granted = sql`JOIN grants g ON g.task = t.id AND CASE WHEN g.team = l.scope AND g.state = 'live' THEN TRUE END`
    this.listings = sql`listings l JOIN tasks t ON t.id = l.task AND ${listed} ${team === undefined ? sql`` : granted}`
    // Links are the owner's own view: a team sees each task by itself, and only the events of its present grant.
    this.events =
      team === undefined
        ? sql`events e JOIN tasks t ON t.id = e.task JOIN listings l ON l.task = t.head AND ${listed}`
        : sql`events e JOIN tasks t ON t.id = e.task JOIN listings l ON l.task = t.id AND ${listed}
              ${granted} AND g.epoch = e.grant_epoch`
  }

  /** A team that does not exist and one that the reader is not in look the same. */
  static of(
    reader: UserId,
    team: TeamId | undefined,
  ): Effect.Effect<Visibility, NotFound | SqlError, SqlClient.SqlClient> {
    return Effect.gen(function* () {
      const sql = yield* SqlClient.SqlClient
      const access = yield* accessRow(
        prepared(
          team === undefined
            ? sql`SELECT seq, 0 AS epoch, 'owner' AS role FROM scopes WHERE id = ${reader}`
            : sql`SELECT seq, epoch, role FROM memberships JOIN scopes ON id = team
                WHERE team = ${team} AND member = ${reader} AND role IS NOT NULL`,
        ),
      )
      return access ? new Visibility(sql, reader, team, access) : yield* new NotFound({ what: "team" })
    })
  }

  /** A piece of a query, which cannot be run by itself. */
  readonly part = (strings: TemplateStringsArray, ...values: ReadonlyArray<unknown>): Fragment =>
    this.#sql(strings, ...values)

  /** `(a, b, …)`, for `IN`. */
  readonly list = (values: ReadonlyArray<string | number>): Fragment => this.#sql`${this.#sql.in(values)}`

  /** Follows a column, as `IN (…)` does, in a statement that is prepared. */
  readonly oneOf = (texts: ReadonlyArray<string>): Fragment => oneOf(this.#sql, texts)

  selectListings(columns: Fragment, rest: Fragment): Rows {
    return this.#sql`SELECT ${columns} FROM ${this.listings} ${rest}`
  }

  selectEvents(columns: Fragment, rest: Fragment): Rows {
    return this.#sql`SELECT ${columns} FROM ${this.events} ${rest}`
  }

  /** `m` is the membership and `u` its user. */
  selectMembers(columns: Fragment): Rows {
    return this.#sql`
      SELECT ${columns} FROM memberships m JOIN users u ON u.id = m.member
      WHERE m.team = ${this.scope} AND m.role IS NOT NULL AND ${this.#isMember} ORDER BY u.name`
  }

  /** `r` is a route of the reader's that has not ended. */
  selectOwnRoutes(columns: Fragment, rest: Fragment): Rows {
    return this
      .#sql`SELECT ${columns} FROM (SELECT * FROM routes WHERE owner = ${this.reader} AND state <> 'ended') r ${rest}`
  }

  /** `a` is an entry about or by the reader, or for a team's admin any of that team's. `rest` goes on with AND. */
  selectAudit(columns: Fragment, rest: Fragment): Effect.Effect<ReadonlyArray<unknown>, RoleRequired | SqlError> {
    const sql = this.#sql
    if (!may(this.#role, "readAudit")) return new RoleRequired({ role: LEAST_ROLE.readAudit })
    const entries =
      this.team === undefined
        ? sql`(a.subject = ${this.reader} OR a.actor = ${this.reader})`
        : sql`a.team = ${this.team}`
    return sql`SELECT ${columns} FROM audit a WHERE ${entries} AND ${this.#isMember} ${rest}`
  }

  /** Whether the feed has forgotten a removal that came after `seq`. */
  prunedAfter(seq: number): Effect.Effect<boolean, SqlError> {
    const pruned = this.#sql`SELECT 1 FROM scopes WHERE id = ${this.scope} AND pruned_seq > ${seq}`
    return Effect.map(pruned, (rows) => rows.length > 0)
  }

  /** References to the tasks that entered, changed in or left the scope after `seq`, and up to this view's own. */
  selectChanges(seq: number, limit: number): Rows {
    return this.#sql`
      SELECT task, change_seq, CASE WHEN summary IS NULL THEN 1 ELSE 0 END AS removed FROM listings
      WHERE scope = ${this.scope} AND change_seq > ${seq} AND change_seq <= ${this.seq} AND ${this.#isMember}
      ORDER BY change_seq LIMIT ${limit}`
  }
}
