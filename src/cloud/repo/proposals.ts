/** What each kind of plan would do, and the terms that say so. Nothing is changed here. */
import * as SqlClient from "@effect/sql/SqlClient"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { eventIdOf } from "../../domain/digest.ts"
import { CollectorId, type UserId } from "../../domain/recordIds.ts"
import { openingLine } from "../../domain/taskSummary.ts"
import { DeviceInactive, type NotFound, ShareRefused } from "../../protocol/errors.ts"
import type { PlanRequest, Terms } from "../../protocol/plans.ts"
import { firstRowOf, rowsOf } from "../../sql/rows.ts"
import { provenDevice, secretHash } from "./devices.ts"
import { liveRoutes } from "./grants.ts"
import { ImportAction } from "./imports.ts"
import { ownTeam } from "./members.ts"
import { eventFields, findTask } from "./reads.ts"
import { OPENING_CHARACTERS } from "./relist.ts"
import type { Query } from "./scopes.ts"
import { checkShareable, RouteAction, TurnsAction } from "./sharing.ts"
import { Visibility } from "./Visibility.ts"

/** What confirming will do, fixed when the plan is prepared. */
export const Action = Schema.Union(
  Schema.Struct({
    kind: Schema.Literal("sync"),
    collector: CollectorId,
    secretHash: Schema.String,
    deviceName: Schema.String,
  }),
  RouteAction,
  TurnsAction,
  ImportAction,
)

interface Proposal {
  readonly action: typeof Action.Type
  readonly terms: Omit<Terms, "account" | "eventKinds" | "policyVersion">
}

export type ProposalError = NotFound | DeviceInactive | ShareRefused

type Propose<Kind> = (owner: UserId, request: Extract<PlanRequest, { kind: Kind }>) => Query<Proposal, ProposalError>

const ALWAYS = ["maskingIsBestEffort", "operatorCanRead"] as const

const proposeSync: Propose<"sync"> = (_, { kind, collector, secret, deviceName }) =>
  Effect.succeed({
    action: { kind, collector, secretHash: secretHash(secret), deviceName },
    terms: {
      device: deviceName,
      scope: "device",
      team: null,
      projectAlias: null,
      branch: null,
      includesHistory: false,
      notices: [...ALWAYS, "uploadsWhileHostRuns"],
    },
  })

const aliasRow = firstRowOf(Schema.Struct({ alias: Schema.String }))

const proposeRoute: Propose<"project"> = Effect.fnUntraced(function* (owner, request) {
  const { kind, project, branch } = request
  const sql = yield* SqlClient.SqlClient
  const device = yield* provenDevice(owner, request.device, request)
  if (device.state === "revoked") return yield* new DeviceInactive({ reason: "revoked" })
  const { id: team, name } = yield* ownTeam(owner, request.team)
  const known = yield* aliasRow(sql`SELECT alias FROM projects WHERE owner = ${owner} AND id = ${project}`)
  const alias = known?.alias ?? request.projectAlias
  const before = (yield* liveRoutes(owner, device.id)).find((route) => route.current && route.project === project)
  return {
    action: { kind, team, device: device.id, project, alias },
    terms: {
      device: device.name,
      scope: "project",
      team: { id: team, name },
      projectAlias: alias,
      branch,
      includesHistory: false,
      notices: ["futureMembersSee", ...ALWAYS, "uploadsWhileHostRuns"],
      ...(before && before.team !== team && { replaces: { id: before.team, name: before.teamName } }),
    },
  }
})

const eventRows = rowsOf(
  Schema.Struct({
    ...eventFields,
    branch: Schema.NullOr(Schema.String),
    alias: Schema.String,
    device: Schema.String,
  }),
)

/** A linked task's parts each go with their own labels. */
const labels = (all: ReadonlyArray<string | null>): string | null =>
  Arr.dedupe(all.filter((label) => label !== null)).join(", ") || null

const proposeTurns: Propose<"turns"> = Effect.fnUntraced(function* (owner, request) {
  const { id: team, name } = yield* ownTeam(owner, request.team)
  const view = yield* Visibility.of(owner, undefined)
  const task = yield* findTask(view, request.task)
  const all = yield* eventRows(
    view.selectEvents(
      view.part`e.pk, e.task, e.turn, e.kind, e.ordinal, substr(e.text, 1, ${OPENING_CHARACTERS}) AS text, t.branch,
        (SELECT alias FROM projects p WHERE p.owner = t.owner AND p.id = t.project) AS alias,
        (SELECT name FROM devices d WHERE d.id = t.device) AS device`,
      view.part`WHERE l.task = ${task.id} ORDER BY e.turn_order, e.turn, e.position, e.pk`,
    ),
  )
  let turnCount = 0
  const numbered = all.map((event, at) => ({
    ...event,
    number: (turnCount += Number(event.turn !== all[at - 1]?.turn)),
  }))
  const { from = 1, to = turnCount } = request
  if (from > to || to > turnCount) return yield* new ShareRefused({ reason: "noSuchTurns", turnCount })

  const chosen = numbered.filter(({ number }) => number >= from && number <= to)
  const parts = Object.values(Arr.groupBy(chosen, (event) => event.task)).map((events) => ({
    task: events[0].task,
    events: events.map(({ pk }) => pk),
  }))
  yield* checkShareable(
    parts.map((part) => part.task),
    team,
  )
  return {
    action: { kind: "turns", team, parts },
    terms: {
      device: labels(chosen.map(({ device }) => device)),
      scope: "turns",
      team: { id: team, name },
      projectAlias: labels(chosen.map(({ alias }) => alias)),
      branch: labels(chosen.map(({ branch }) => branch)),
      includesHistory: true,
      notices: ["futureMembersSee", ...ALWAYS],
      events: chosen.map((event) => ({
        id: eventIdOf(event),
        turn: event.number,
        kind: event.kind,
        line: openingLine(event.text),
      })),
    },
  }
})

const proposeImport: Propose<"import"> = Effect.fnUntraced(function* (owner, request) {
  const { kind, manifest, history } = request
  const device = yield* provenDevice(owner, request.device, request)
  if (device.state === "revoked") return yield* new DeviceInactive({ reason: "revoked" })
  const team = request.team && (yield* ownTeam(owner, request.team))
  return {
    action: { kind, device: device.id, deviceEpoch: device.epoch, team: request.team, manifest },
    terms: {
      device: device.name,
      scope: "import",
      team: team && { id: team.id, name: team.name },
      projectAlias: null,
      branch: null,
      includesHistory: true,
      history,
      notices: team ? ["futureMembersSee", ...ALWAYS] : ALWAYS,
    },
  }
})

export const propose = (owner: UserId, request: PlanRequest): Query<Proposal, ProposalError> => {
  switch (request.kind) {
    case "sync":
      return proposeSync(owner, request)
    case "project":
      return proposeRoute(owner, request)
    case "turns":
      return proposeTurns(owner, request)
    case "import":
      return proposeImport(owner, request)
  }
}
