/** The sync API's endpoints. Each calls a service and holds no rule. */
import type * as HttpApi from "@effect/platform/HttpApi"
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Credentials } from "../../protocol/accounts.ts"
import { Authentication, SyncApi } from "../../protocol/SyncApi.ts"
import { CloudRepo } from "../CloudRepo.ts"
import { SignIn } from "../SignIn.ts"
import { countEvents } from "../telemetry/metrics.ts"
import { asCaller, unfitPassword } from "./asCaller.ts"
import { dropCookie, intoCookie, presentedToken } from "./browserSession.ts"
import { eventStream } from "./eventStream.ts"
import { exportResponse } from "./exportResponse.ts"
import type { Shutdown } from "./Shutdown.ts"
import { admitSignUp, invited, teams } from "./teamHandlers.ts"
import { Traffic } from "./Traffic.ts"
import { orUnavailable } from "./unavailable.ts"

const authentication = Layer.effect(
  Authentication,
  Effect.map(Effect.all([SignIn, Traffic]), ([signIn, traffic]) => ({
    bearer: (token) =>
      presentedToken(token).pipe(
        Effect.flatMap(signIn.authenticate),
        Effect.tapErrorTag("NotSignedIn", () => traffic.admitStranger),
        Effect.tap(({ user }) => traffic.admitUser(user)),
        orUnavailable,
      ),
  })),
)

const admitSignIn = Effect.fnUntraced(function* (credentials: Credentials) {
  const [signIn, traffic] = yield* Effect.all([SignIn, Traffic])
  yield* traffic.admitStranger
  return yield* orUnavailable(signIn.signIn(credentials, yield* traffic.address))
})

const open = HttpApiBuilder.group(SyncApi, "open", (handlers) =>
  Effect.map(Effect.all([CloudRepo, Traffic]), ([{ capabilities }, traffic]) =>
    handlers
      .handle("capabilities", () => Effect.as(traffic.admitStranger, capabilities))
      .handle("signIn", ({ payload }) =>
        Effect.map(admitSignIn(payload), (session) => ({ ...session, serverId: capabilities.serverId })),
      ),
  ),
)

const browser = HttpApiBuilder.group(SyncApi, "browser", (handlers) =>
  handlers
    .handle("signIn", ({ payload }) => intoCookie(admitSignIn(payload)))
    .handle("signUp", ({ payload }) => intoCookie(admitSignUp(payload))),
)

const account = HttpApiBuilder.group(SyncApi, "account", (handlers) =>
  Effect.map(Effect.all([SignIn, CloudRepo, Traffic]), ([signIn, { capabilities }, traffic]) => {
    const withQuota = <A>(profile: A) => ({ ...profile, quotaBytes: capabilities.quotaBytes })
    return handlers
      .handle("me", () => asCaller(({ user }) => Effect.map(signIn.me(user), withQuota)))
      .handle("rename", ({ payload }) =>
        asCaller(({ user }) => Effect.map(signIn.rename(user, payload.displayName), withQuota)),
      )
      .handle("changePassword", ({ payload }) =>
        asCaller((caller) =>
          Effect.flatMap(traffic.address, (address) => signIn.changePassword(caller, payload, address)),
        ).pipe(Effect.catchTag("UnfitPassword", unfitPassword)),
      )
      .handle("signOut", () => Effect.zipRight(asCaller(signIn.signOut), dropCookie))
  }),
)

const plans = HttpApiBuilder.group(SyncApi, "plans", (handlers) =>
  Effect.map(CloudRepo, (repo) =>
    handlers
      .handle("prepare", ({ payload }) => asCaller(({ user }) => repo.preparePlan(user, payload)))
      .handle("confirm", ({ path, payload }) =>
        asCaller((caller) => repo.confirmPlan(caller, path.plan, payload.hash)),
      ),
  ),
)

const devices = HttpApiBuilder.group(SyncApi, "devices", (handlers) =>
  Effect.map(CloudRepo, (repo) =>
    handlers
      .handle("list", () => asCaller(({ user }) => Effect.all({ devices: repo.devices(user) })))
      .handle("pause", ({ path }) => asCaller((caller) => repo.setDeviceState(caller, path.device, "paused")))
      .handle("resume", ({ path }) => asCaller((caller) => repo.setDeviceState(caller, path.device, "active")))
      .handle("revoke", ({ path }) => asCaller((caller) => repo.setDeviceState(caller, path.device, "revoked")))
      .handle("checkIn", ({ path, payload }) => asCaller((caller) => repo.checkIn(caller, path.device, payload)))
      .handle("upload", ({ path, payload }) =>
        asCaller(({ user }) =>
          Effect.tap(repo.upload(user, path.device, payload), ({ results }) => countEvents(results)),
        ),
      )
      .handle("release", ({ path, payload }) => asCaller(({ user }) => repo.release(user, path.device, payload))),
  ),
)

const reads = HttpApiBuilder.group(SyncApi, "reads", (handlers) =>
  Effect.map(CloudRepo, (repo) =>
    handlers
      .handle("tasks", ({ urlParams }) => asCaller(({ user }) => repo.tasks(user, urlParams)))
      .handle("search", ({ payload }) => asCaller(({ user }) => repo.search(user, payload)))
      .handle("task", ({ path, urlParams }) => asCaller(({ user }) => repo.task(user, path.task, urlParams)))
      .handle("projects", ({ urlParams }) =>
        asCaller(({ user }) => Effect.all({ projects: repo.projects(user, urlParams.team) })),
      )
      .handle("members", ({ path }) => asCaller(({ user }) => Effect.all({ members: repo.members(user, path.team) })))
      .handle("shares", () => asCaller(({ user }) => repo.shares(user)))
      .handle("audit", ({ urlParams }) => asCaller(({ user }) => repo.audit(user, urlParams)))
      .handle("export", ({ urlParams }) => orUnavailable(exportResponse(urlParams)))
      .handle("changes", ({ urlParams }) => asCaller(({ user }) => repo.changes(user, urlParams)))
      .handle("stream", ({ urlParams }) => orUnavailable(eventStream(urlParams))),
  ),
)

const records = HttpApiBuilder.group(SyncApi, "records", (handlers) =>
  Effect.map(CloudRepo, (repo) =>
    handlers
      .handle("deleteTask", ({ path }) => asCaller(({ user }) => repo.deleteTask(user, path.task)))
      .handle("deleteTasks", ({ payload }) => asCaller(({ user }) => repo.deleteTasks(user, payload.tasks)))
      .handle("revokeTask", ({ path }) => asCaller(({ user }) => repo.revokeTask(user, path.task)))
      .handle("revokeProject", ({ path }) => asCaller(({ user }) => repo.revokeProject(user, path.project)))
      .handle("linkTask", ({ path, payload }) => asCaller(({ user }) => repo.linkTasks(user, path.task, payload.other)))
      .handle("unlinkTask", ({ path }) => asCaller(({ user }) => repo.unlinkTask(user, path.task)))
      .handle("linkProject", ({ path, payload }) =>
        asCaller(({ user }) => repo.linkProjects(user, path.project, payload.other)),
      )
      .handle("unlinkProject", ({ path }) => asCaller(({ user }) => repo.unlinkProject(user, path.project)))
      .handle("renameProject", ({ path, payload }) =>
        asCaller(({ user }) => repo.renameProject(user, path.project, payload.alias)),
      ),
  ),
)

export const api: Layer.Layer<HttpApi.Api, never, SignIn | CloudRepo | Traffic | Shutdown> = HttpApiBuilder.api(
  SyncApi,
).pipe(
  Layer.provide([open, invited, browser, account, plans, devices, reads, records, teams]),
  Layer.provide(authentication),
)
