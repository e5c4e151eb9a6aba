/**
 * The services that commands use, in bundles. A tag holds a layer that is neither loaded nor built until a command
 * asks for it: a listing pays for nothing else, and `ally stop` works when the database is broken.
 */
import type { CliApp } from "@effect/cli/CliApp"
import type { ConfigError } from "effect/ConfigError"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import type { CodexExecutable } from "../codex/CodexExecutable.ts"
import type { Access } from "../feishu/Access.ts"
import type { Connections } from "../feishu/Connections.ts"
import type { FeishuApi } from "../feishu/FeishuApi.ts"
import type { Accounts } from "../record/Accounts.ts"
import type { Backfill } from "../record/Backfill.ts"
import type { Collector } from "../record/Collector.ts"
import type { Exclusions } from "../record/Exclusions.ts"
import type { Importer } from "../record/Importer.ts"
import type { Intents } from "../record/Intents.ts"
import type { Journal } from "../record/Journal.ts"
import type { Outbox } from "../record/Outbox.ts"
import type { Recording } from "../record/Recording.ts"
import type { Routes } from "../record/Routes.ts"
import type { SyncClient } from "../record/SyncClient.ts"
import type { Uploader } from "../record/Uploader.ts"
import type { DatabaseTooNew, DatabaseUnreadable } from "../sql/errors.ts"
import type { AssistantMaker } from "../threads/AssistantMaker.ts"
import type { Assistants } from "../threads/Assistants.ts"
import type { Attachments } from "../threads/Attachments.ts"
import type { HostSignal } from "../threads/HostSignal.ts"
import type { HostState } from "../threads/HostState.ts"
import type { ThreadActions } from "../threads/ThreadActions.ts"
import type { ThreadRegistry } from "../threads/ThreadRegistry.ts"
import type { Entry, Group, Runnable } from "./kit/command.ts"
import type { HostLauncher } from "./host/HostLauncher.ts"
import type { ServerLauncher } from "./server/ServerLauncher.ts"

/** A bundle may rely on the file system, paths and the terminal, which every command has. */
export type Bundle<Services, E = never> = Layer.Layer<Services, E, CliApp.Environment>

/** Why the local database did not open. */
export type LocalError = DatabaseUnreadable | DatabaseTooNew | ConfigError

type HostControl = HostState | HostSignal | HostLauncher | CodexExecutable

export class HostServices extends Context.Tag("ally/HostServices")<HostServices, Bundle<HostControl>>() {}

export class ThreadServices extends Context.Tag("ally/ThreadServices")<
  ThreadServices,
  Bundle<HostControl | Assistants | ThreadRegistry | ThreadActions | Attachments, LocalError>
>() {}

/** The part of `ThreadServices` that needs no Codex. */
export class RegistryServices extends Context.Tag("ally/RegistryServices")<
  RegistryServices,
  Bundle<Assistants | ThreadRegistry, LocalError>
>() {}

export class SetUpServices extends Context.Tag("ally/SetUpServices")<
  SetUpServices,
  Bundle<AssistantMaker, LocalError>
>() {}

export class FeishuServices extends Context.Tag("ally/FeishuServices")<
  FeishuServices,
  Bundle<HostControl | Assistants | Connections | Access, LocalError>
>() {}

export class FeishuClient extends Context.Tag("ally/FeishuClient")<FeishuClient, Bundle<FeishuApi>>() {}

export class ServerServices extends Context.Tag("ally/ServerServices")<ServerServices, Bundle<ServerLauncher>>() {}

type Capture = Backfill | Collector | Exclusions | Journal | Recording
type Sync = Accounts | Importer | Intents | Outbox | Routes | SyncClient | Uploader

export class RecordServices extends Context.Tag("ally/RecordServices")<
  RecordServices,
  Bundle<HostControl | Assistants | Capture | Sync, LocalError>
>() {}

/** The part of `RecordServices` that a listing needs. */
export class ReadingServices extends Context.Tag("ally/ReadingServices")<
  ReadingServices,
  Bundle<Accounts | Collector | Intents | Journal | SyncClient, LocalError>
>() {}

type Needs<R, Services, Id> = Exclude<R, Services> | Id | CliApp.Environment

/** Builds a bundle for as long as `work` runs. */
export const withBundle =
  <Id, Services, BuildError>(bundle: Context.Tag<Id, Bundle<Services, BuildError>>) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | BuildError, Needs<R, Services, Id>> =>
    Effect.flatMap(bundle, (layer) => Effect.provide(work, layer))

/** Has an action, or each in a group, build a bundle once its arguments have proved right. */
export const using = <Id, Services, BuildError, E, R>(
  bundle: Context.Tag<Id, Bundle<Services, BuildError>>,
  runnable: Runnable<E, R>,
): Runnable<E | BuildError, Needs<R, Services, Id>> =>
  runnable._tag === "Action"
    ? { ...runnable, parse: (args) => Effect.map(runnable.parse(args), withBundle(bundle)) }
    : { ...runnable, entries: eachUsing(bundle, runnable) }

/** The same for a part of a group, whose other commands need another bundle. */
export const eachUsing = <Id, Services, BuildError, E, R>(
  bundle: Context.Tag<Id, Bundle<Services, BuildError>>,
  { entries }: Group<E, R>,
): ReadonlyArray<Entry<E | BuildError, Needs<R, Services, Id>>> =>
  entries.map((entry) => ({ ...entry, load: Effect.map(entry.load, (below) => using(bundle, below)) }))
