import * as SqlClient from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { randomBytes } from "node:crypto"
import { type Migration, statements } from "../migrate.ts"

const tables = (serial: string): Migration =>
  statements(
    `CREATE TABLE server (id TEXT NOT NULL, cursor_key TEXT NOT NULL)`,
    // One row per user and per team. Its counter orders the feed, and its row lock orders the writers.
    `CREATE TABLE scopes (id TEXT PRIMARY KEY, seq BIGINT NOT NULL DEFAULT 0, used_bytes BIGINT NOT NULL DEFAULT 0)`,
    `CREATE TABLE users (
      id TEXT PRIMARY KEY,
      name TEXT NOT NULL UNIQUE,
      display_name TEXT NOT NULL,
      password_hash TEXT NOT NULL,
      disabled INTEGER NOT NULL DEFAULT 0,
      created_at BIGINT NOT NULL
    )`,
    `CREATE TABLE sessions (token_hash TEXT PRIMARY KEY, owner TEXT NOT NULL, device TEXT, created_at BIGINT NOT NULL)`,
    `CREATE TABLE guesses (id TEXT PRIMARY KEY, full_at BIGINT NOT NULL)`,
    `CREATE TABLE collectors (id TEXT PRIMARY KEY, secret_hash TEXT NOT NULL, active_device TEXT NOT NULL)`,
    `CREATE TABLE devices (
      id TEXT PRIMARY KEY,
      owner TEXT NOT NULL,
      collector TEXT NOT NULL,
      name TEXT NOT NULL,
      state TEXT NOT NULL DEFAULT 'active',
      epoch BIGINT NOT NULL DEFAULT 0,
      writes BIGINT NOT NULL DEFAULT 0,
      lease_holder TEXT,
      lease_until BIGINT NOT NULL DEFAULT 0,
      last_seen_at BIGINT,
      created_at BIGINT NOT NULL
    )`,
    `CREATE INDEX devices_by_owner ON devices (owner)`,
    `CREATE TABLE exclusions (device TEXT, subject TEXT, epoch BIGINT NOT NULL, PRIMARY KEY (device, subject))`,
    `CREATE TABLE plans (
      id TEXT PRIMARY KEY,
      owner TEXT NOT NULL,
      hash TEXT NOT NULL,
      body TEXT NOT NULL,
      expires_at BIGINT NOT NULL,
      spent INTEGER NOT NULL DEFAULT 0
    )`,
    // A plan to import, for as long as batches may come under it.
    `CREATE TABLE imports (
      id TEXT PRIMARY KEY,
      owner TEXT NOT NULL,
      device TEXT NOT NULL,
      device_epoch BIGINT NOT NULL,
      team TEXT,
      manifest TEXT NOT NULL,
      confirmed INTEGER NOT NULL DEFAULT 0,
      expires_at BIGINT NOT NULL
    )`,
    `CREATE TABLE projects (
      owner TEXT,
      id TEXT,
      head TEXT NOT NULL,
      device TEXT NOT NULL,
      alias TEXT NOT NULL,
      PRIMARY KEY (owner, id)
    )`,
    // A task's row is also its tombstone, and its lock to one account. `head` is the task that it is shown as.
    `CREATE TABLE tasks (
      id TEXT PRIMARY KEY,
      owner TEXT NOT NULL,
      head TEXT NOT NULL,
      device TEXT,
      project TEXT,
      branch TEXT,
      unshared INTEGER NOT NULL DEFAULT 0,
      deleted_seq BIGINT
    )`,
    `CREATE INDEX tasks_by_head ON tasks (head)`,
    `CREATE INDEX tasks_unshared ON tasks (owner) WHERE unshared = 1 AND deleted_seq IS NULL`,
    `CREATE INDEX tasks_deleted ON tasks (owner, deleted_seq) WHERE deleted_seq IS NOT NULL`,
    `CREATE TABLE events (
      pk ${serial} PRIMARY KEY,
      task TEXT NOT NULL,
      turn TEXT NOT NULL,
      kind TEXT NOT NULL,
      ordinal INTEGER NOT NULL,
      turn_order BIGINT NOT NULL,
      position BIGINT NOT NULL,
      grant_epoch INTEGER NOT NULL,
      occurred_at BIGINT NOT NULL,
      received_at BIGINT NOT NULL,
      skewed INTEGER NOT NULL,
      cut INTEGER NOT NULL,
      bytes INTEGER NOT NULL,
      text TEXT NOT NULL,
      UNIQUE (task, turn, kind, ordinal)
    )`,
    // A task as one scope sees it. A removed row keeps only what the feed needs to report the removal.
    `CREATE TABLE listings (
      scope TEXT,
      task TEXT,
      author TEXT NOT NULL,
      project TEXT NOT NULL,
      summary TEXT,
      active_at BIGINT NOT NULL,
      activity_seq BIGINT NOT NULL,
      change_seq BIGINT NOT NULL,
      PRIMARY KEY (scope, task)
    )`,
    `CREATE INDEX listings_by_activity ON listings (scope, activity_seq) WHERE summary IS NOT NULL`,
    `CREATE INDEX listings_by_change ON listings (scope, change_seq)`,
    `CREATE INDEX listings_by_project ON listings (scope, project, activity_seq) WHERE summary IS NOT NULL`,
    `CREATE INDEX listings_by_author ON listings (scope, author, activity_seq) WHERE summary IS NOT NULL AND scope <> author`,
    `CREATE TABLE teams (id TEXT PRIMARY KEY, name TEXT NOT NULL, created_at BIGINT NOT NULL)`,
    // Leaving raises the epoch and empties the role, so nothing from before comes back on rejoining.
    `CREATE TABLE memberships (team TEXT, member TEXT, role TEXT, epoch INTEGER NOT NULL, PRIMARY KEY (team, member))`,
    `CREATE INDEX memberships_by_member ON memberships (member)`,
    `CREATE TABLE routes (
      id TEXT PRIMARY KEY,
      owner TEXT NOT NULL,
      device TEXT NOT NULL,
      project TEXT NOT NULL,
      team TEXT NOT NULL,
      membership_epoch INTEGER NOT NULL,
      state TEXT NOT NULL,
      created_at BIGINT NOT NULL
    )`,
    `CREATE INDEX routes_by_owner ON routes (owner)`,
    // One row per task for ever, which is what keeps a task to one team. Sharing it anew raises the epoch.
    // The labels are those that the author agreed to show. The task's own may be from another device.
    `CREATE TABLE grants (
      task TEXT PRIMARY KEY,
      author TEXT NOT NULL,
      team TEXT NOT NULL,
      epoch INTEGER NOT NULL,
      route TEXT,
      state TEXT NOT NULL,
      device TEXT NOT NULL,
      project TEXT NOT NULL,
      branch TEXT
    )`,
    `CREATE INDEX grants_by_author ON grants (author, state)`,
  )

export const records: Migration = Effect.gen(function* () {
  const sql = yield* SqlClient.SqlClient
  yield* tables(sql.onDialectOrElse({ pg: () => "BIGSERIAL", orElse: () => "INTEGER" }))
  yield* sql`INSERT INTO server VALUES (${randomBytes(16).toString("hex")}, ${randomBytes(32).toString("hex")})`
})
