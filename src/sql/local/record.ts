import { type Migration, statements } from "../migrate.ts"

export const record: Migration = statements(
  `CREATE TABLE collector (
    id TEXT NOT NULL,
    secret TEXT NOT NULL,
    records_all_homes INTEGER NOT NULL DEFAULT 0,
    last_hook_at INTEGER
  ) STRICT`,
  `INSERT INTO collector (id, secret) VALUES (lower(hex(randomblob(16))), lower(hex(randomblob(32))))`,
  // A row outlives its sign-in: its tasks and its queue stay its own.
  `CREATE TABLE accounts (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    server_id TEXT NOT NULL,
    user_id TEXT NOT NULL,
    name TEXT NOT NULL,
    token TEXT,
    active INTEGER NOT NULL DEFAULT 0,
    device TEXT,
    device_name TEXT,
    device_epoch INTEGER NOT NULL DEFAULT 0,
    halt TEXT,
    position TEXT,
    retention_days INTEGER,
    last_upload_at INTEGER,
    last_error TEXT,
    UNIQUE (server_id, user_id)
  ) STRICT`,
  `CREATE UNIQUE INDEX one_active_account ON accounts (active) WHERE active`,
  `CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    alias TEXT NOT NULL,
    excluded INTEGER NOT NULL DEFAULT 0,
    epoch INTEGER NOT NULL DEFAULT 0
  ) STRICT`,
  `CREATE TABLE routes (
    id TEXT PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts,
    project TEXT NOT NULL,
    team TEXT NOT NULL,
    team_name TEXT NOT NULL,
    current INTEGER NOT NULL
  ) STRICT`,
  `CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    codex_id TEXT NOT NULL,
    project TEXT REFERENCES projects,
    branch TEXT,
    account INTEGER REFERENCES accounts,
    local_reason TEXT,
    route TEXT,
    unshared INTEGER NOT NULL DEFAULT 0,
    excluded INTEGER NOT NULL DEFAULT 0,
    epoch INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0,
    backfilled INTEGER NOT NULL DEFAULT 0,
    summary TEXT,
    last_seq INTEGER NOT NULL DEFAULT 0,
    last_active_at INTEGER NOT NULL DEFAULT 0
  ) STRICT`,
  `CREATE INDEX tasks_by_activity ON tasks (last_seq)`,
  // The journal, and by `status` also the outbox, so that an event is captured and queued in one write.
  `CREATE TABLE events (
    source_seq INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL REFERENCES tasks,
    turn TEXT NOT NULL,
    kind TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    turn_order INTEGER NOT NULL,
    occurred_at INTEGER NOT NULL,
    cut INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    account INTEGER REFERENCES accounts,
    device TEXT,
    stamp TEXT,
    status TEXT NOT NULL,
    reason TEXT,
    text TEXT NOT NULL,
    UNIQUE (task, turn, kind, ordinal)
  ) STRICT`,
  `CREATE INDEX events_by_status ON events (status, account, reason, source_seq)`,
  // A confirmed deletion or exclusion is kept, to be told again to a server that was restored.
  `CREATE TABLE intents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts,
    intent TEXT NOT NULL,
    confirmed INTEGER NOT NULL DEFAULT 0
  ) STRICT`,
  `CREATE INDEX intents_by_account ON intents (account, confirmed, intent)`,
  `CREATE TABLE spool_folders (name TEXT PRIMARY KEY, policy TEXT NOT NULL) STRICT`,
  // Committed with a file's event, so that a file which outlives a crash is not taken in again.
  `CREATE TABLE spool_taken (file TEXT PRIMARY KEY, taken_at INTEGER NOT NULL) STRICT, WITHOUT ROWID`,
  `CREATE INDEX spool_taken_by_age ON spool_taken (taken_at)`,
  `CREATE TABLE spool_losses (reason TEXT PRIMARY KEY, count INTEGER NOT NULL) STRICT`,
  // `since` is null once recording has been disabled there. `hashes` are those of our hooks, as Codex trusted them.
  `CREATE TABLE recorded_homes (path TEXT PRIMARY KEY, since INTEGER, hashes TEXT NOT NULL) STRICT`,
  `CREATE INDEX events_in_turn_order ON events (task, turn_order, turn)`,
  // Codex still has the turns that an exclusion kept out, and a backfill must not bring them in.
  `CREATE TABLE excluded_turns (task TEXT, turn TEXT, PRIMARY KEY (task, turn)) STRICT, WITHOUT ROWID`,
  // The latest import. `key` is the device, epoch and scope that it can go on under.
  `CREATE TABLE confirmed_import (key TEXT NOT NULL, plan TEXT NOT NULL) STRICT`,
  `CREATE TABLE manifest_batches (batch INTEGER PRIMARY KEY, hash TEXT NOT NULL, size INTEGER NOT NULL) STRICT`,
  `CREATE TABLE manifest (
    source_seq INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    event TEXT NOT NULL,
    task TEXT NOT NULL,
    hash TEXT NOT NULL,
    result TEXT
  ) STRICT`,
  `CREATE INDEX manifest_unsent ON manifest (batch) WHERE result IS NULL`,
)
