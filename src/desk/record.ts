/** The record on this device, through the same actions as the CLI. */
import * as HttpApiBuilder from "@effect/platform/HttpApiBuilder"
import * as Effect from "effect/Effect"
import { typedLabel } from "../domain/naming.ts"
import { DeskApi } from "../protocol/DeskApi.ts"
import { fullName, switchAccount } from "../record/actions/accountActions.ts"
import { type Account, Accounts } from "../record/Accounts.ts"
import { Collector } from "../record/Collector.ts"
import { Exclusions } from "../record/Exclusions.ts"
import { Journal } from "../record/Journal.ts"
import { Recording } from "../record/Recording.ts"
import { Routes } from "../record/Routes.ts"
import { confirmShare, planProjectShare, revokeProject } from "../record/actions/shareActions.ts"
import { enableSync, pauseSync, planSync, resumeSync } from "../record/actions/syncActions.ts"
import { SyncClient } from "../record/SyncClient.ts"
import { syncStatus } from "../record/sync/syncStatus.ts"
import { Uploader } from "../record/Uploader.ts"
import { tellingHost } from "../threads/HostSignal.ts"
import { type Failure, refusing } from "./refusing.ts"
import { typedFolder } from "./typedFolder.ts"

const asAccount = <A, E, R>(work: (account: Account) => Effect.Effect<A, E, R>) =>
  Effect.flatMap(Accounts, ({ current }) => Effect.flatMap(current, work))

/** A closed tab must not cut a change in half, and the host's uploader must hear of it. */
const changing = <R>(work: Effect.Effect<unknown, Failure, R>) =>
  Effect.flatMap(Collector, ({ drain }) => drain).pipe(
    Effect.zipRight(work),
    tellingHost,
    Effect.asVoid,
    Effect.uninterruptible,
    refusing,
  )

const health = Effect.gen(function* () {
  const signedIn = (yield* (yield* Accounts).all).filter(({ token }) => token !== null)
  const accounts = signedIn.map((each) => ({ fullName: fullName(each), url: each.url, active: each.active }))
  return { ...(yield* syncStatus), homes: yield* (yield* Recording).homes, accounts }
})

const syncPlan = Effect.fnUntraced(function* (account: Account, typed: string) {
  return yield* planSync(account, typed.trim() === "" ? undefined : yield* typedLabel("device name", typed))
})

export const record = HttpApiBuilder.group(DeskApi, "record", (handlers) =>
  Effect.map(
    Effect.all([Exclusions, Journal, Recording, Routes, SyncClient, Uploader]),
    ([exclusions, journal, recording, routes, { call }, uploader]) =>
      handlers
        .handle("health", () => refusing(health))
        .handle("enableCapture", () => changing(recording.enable()))
        .handle("disableCapture", () => changing(recording.disable()))
        .handle("switchAccount", ({ payload }) => changing(switchAccount(payload.fullName)))
        .handle("planSync", ({ payload }) => refusing(asAccount((account) => syncPlan(account, payload.deviceName))))
        .handle("enableSync", ({ payload }) => changing(asAccount((account) => enableSync(account, payload))))
        .handle("syncNow", () => changing(uploader.sync))
        .handle("pause", () => changing(pauseSync))
        .handle("resume", () => changing(resumeSync))
        .handle("projects", () => refusing(routes.projects))
        .handle("setExcluded", ({ payload: { subject, excluded } }) =>
          changing(
            exclusions[excluded ? "exclude" : "include"](
              "folder" in subject ? { folder: typedFolder(subject.folder) } : subject,
            ),
          ),
        )
        .handle("teams", () =>
          refusing(asAccount((account) => call(account, (api) => Effect.map(api.teams.list(), ({ teams }) => teams)))),
        )
        .handle("planShare", ({ payload: { project, team } }) =>
          refusing(asAccount((account) => Effect.map(planProjectShare(account, project, team), ({ plan }) => plan))),
        )
        .handle("share", ({ payload }) => changing(asAccount((account) => confirmShare(account, payload))))
        .handle("revoke", ({ payload }) => changing(asAccount((account) => revokeProject(account, payload.project))))
        .handle("tasks", ({ urlParams }) => refusing(journal.tasks(urlParams)))
        .handle("task", ({ path, urlParams }) => refusing(journal.events(path.task, urlParams))),
  ),
)
