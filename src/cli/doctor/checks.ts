/** What `ally doctor` looks at. A check that fails shows the same words as a command that meets the same fault. */
import type { CliApp } from "@effect/cli/CliApp"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { createServer } from "node:net"
import { join } from "node:path"
import manifest from "../../../package.json" with { type: "json" }
import { CodexExecutable, TESTED_VERSION } from "../../codex/CodexExecutable.ts"
import { listenAt } from "../../codex/listen.ts"
import { variablesOf } from "../../codex/variables.ts"
import type { Assistant } from "../../domain/assistant.ts"
import { allyHome } from "../../sql/home.ts"
import { Connections } from "../../feishu/Connections.ts"
import { FeishuApi } from "../../feishu/FeishuApi.ts"
import { Assistants } from "../../threads/Assistants.ts"
import { fingerprints, HostState } from "../../threads/HostState.ts"
import { sockets } from "../../threads/sockets.ts"
import { existingFolder } from "../../threads/workspace.ts"
import { FeishuClient, FeishuServices, withBundle } from "../bundles.ts"
import { certificateFinding, type Environments, keyFinding, pathFinding, proxyFinding } from "./environmentChecks.ts"
import { explain, type Failure } from "../failures.ts"
import { isDeaf, statusOf } from "../feishu/status.ts"
import { failed, type Finding, noted, ok } from "./finding.ts"
import { hostWords, upgradeAdvice } from "../host/hostWords.ts"
import { checkLogin } from "../host/loginCheck.ts"

export interface Check extends Finding {
  readonly name: string
}

const check = <R>(name: string, look: Effect.Effect<Finding, Failure, R>): Effect.Effect<Check, never, R> =>
  Effect.match(look, {
    onSuccess: (finding) => ({ name, ...finding }),
    onFailure: (error) => ({ name, ...failed(explain(error)) }),
  })

const node = Effect.sync(() => {
  const [version, minimum] = [process.versions.node, manifest.engines.node.replace(">=", "")]
  return version.localeCompare(minimum, "en", { numeric: true }) >= 0
    ? ok(version)
    : failed(`Node ${version} is too old. Install ${minimum} or later from https://nodejs.org.`)
})

const codex = Effect.gen(function* () {
  const { path, version, tested } = yield* (yield* CodexExecutable).locate
  const fix = `\`npm install -g @openai/codex@${TESTED_VERSION}\``
  return tested
    ? ok(`${version} at ${path}`)
    : noted(`${version} at ${path} is untested. If it misbehaves, run ${fix}.`)
})

const socketFolder = Effect.gen(function* () {
  const { folder } = yield* sockets
  yield* listenAt(createServer(), join(folder, `${process.pid}.check`))
  return ok(folder)
}).pipe(Effect.scoped)

const host = Effect.gen(function* () {
  const running = yield* (yield* HostState).running
  if (Option.isNone(running)) return noted("Not running. It starts when a command needs it, or with `ally start`.")
  const advice = upgradeAdvice(running.value)
  return advice === undefined ? ok(`Running (${hostWords(running.value)})`) : noted(advice)
})

/** Nothing unless a host answers, which the check above reports. */
const environments: Effect.Effect<Environments | undefined, never, HostState> = Effect.gen(function* () {
  const { environment, runBy } = yield* Effect.flatten((yield* HostState).inspect)
  const fix = runBy === "service" ? "`ally service install`" : "`ally stop && ally start --detach`"
  return environment && { host: environment, here: fingerprints(), fix }
}).pipe(Effect.orElseSucceed(() => undefined))

const hostChecks = (inside: Environments): ReadonlyArray<Check> => [
  { name: "Host's PATH", ...pathFinding(inside) },
  { name: "Host's proxy", ...proxyFinding(inside) },
  { name: "Host's CA", ...certificateFinding(inside) },
]

const providerKey = ({ name, codexHome }: Assistant, inside: Environments) =>
  check(
    `Provider key (${name})`,
    Effect.map(variablesOf(codexHome), ({ providerKey }) => keyFinding(providerKey, inside)),
  )

const feishu = Effect.fnUntraced(
  function* ({ name }: Assistant) {
    yield* (yield* FeishuApi).botId(yield* (yield* Connections).get(name))
    const status = yield* statusOf(name)
    const { state, error, webhookUrl } = status
    if (error !== null) return (isDeaf(status) ? failed : noted)(error)
    return state === "stopped"
      ? noted("Credentials accepted, but the bot hears nothing until you run `ally start`.")
      : ok(`Credentials accepted; ${state}${webhookUrl === null ? "" : ` at ${webhookUrl}`}`)
  },
  Effect.catchTag("FeishuNotConnected", (error) => Effect.succeed(noted(explain(error)))),
)

const assistantChecks = Effect.fnUntraced(function* (assistant: Assistant, inside: Environments | undefined) {
  const { name, workspaces } = assistant
  const login = Effect.as(checkLogin(assistant), ok("Signed in, or its provider needs no login")).pipe(
    Effect.catchTag("CodexMissing", "CodexTooOld", () => Effect.succeed(noted("Not checked, for want of Codex."))),
  )
  return [
    yield* check(
      `Workspaces (${name})`,
      Effect.as(Effect.forEach(workspaces, existingFolder), ok(workspaces.join(", "))),
    ),
    yield* check(`Login (${name})`, login),
    ...(inside ? [yield* providerKey(assistant, inside)] : []),
    yield* check(`Feishu (${name})`, feishu(assistant)),
  ]
})

const stored = Effect.fnUntraced(
  function* (inside: Environments | undefined) {
    const assistants = yield* (yield* Assistants).list
    const database: Check = { name: "Database", ...ok(`In ${yield* allyHome}`) }
    const none: Check = {
      name: "Assistant",
      ...noted("None yet. Run `ally new` in your project's folder to make one."),
    }
    const checks = yield* Effect.forEach(assistants, (assistant) => assistantChecks(assistant, inside))
    return [database, ...(assistants.length === 0 ? [none] : checks.flat())]
  },
  withBundle(FeishuClient),
  withBundle(FeishuServices),
  Effect.catchAll((error) => Effect.all([check("Database", Effect.fail(error))])),
)

export const runChecks: Effect.Effect<
  ReadonlyArray<Check>,
  never,
  HostState | CodexExecutable | FeishuServices | FeishuClient | CliApp.Environment
> = Effect.gen(function* () {
  const inside = yield* environments
  return [
    yield* check("Node", node),
    yield* check("Codex", codex),
    yield* check("Sockets", socketFolder),
    yield* check("Host", host),
    ...(inside ? hostChecks(inside) : []),
    ...(yield* stored(inside)),
  ]
})
