import { type Migration, statements } from "../migrate.ts"

export const threads: Migration = statements(
  `CREATE TABLE assistants (
    name TEXT PRIMARY KEY,
    codex_home TEXT NOT NULL UNIQUE,
    workspaces TEXT NOT NULL,
    default_thread TEXT
  ) STRICT`,
  // Outlives threads and assistants, so that a handle is never given out twice.
  `CREATE TABLE handles (handle TEXT PRIMARY KEY) STRICT, WITHOUT ROWID`,
  `CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    handle TEXT NOT NULL UNIQUE REFERENCES handles,
    assistant TEXT NOT NULL REFERENCES assistants ON DELETE CASCADE,
    workspace TEXT NOT NULL,
    given_title TEXT,
    codex_title TEXT,
    latest_prompt TEXT,
    shell_path TEXT,
    attached INTEGER NOT NULL,
    archived INTEGER NOT NULL DEFAULT 0,
    owner TEXT NOT NULL,
    owner_epoch INTEGER NOT NULL DEFAULT 0,
    last_active_at INTEGER NOT NULL
  ) STRICT`,
  `CREATE INDEX threads_by_assistant ON threads (assistant)`,
  `CREATE TABLE bindings (
    assistant TEXT NOT NULL,
    surface TEXT NOT NULL,
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    PRIMARY KEY (assistant, surface)
  ) STRICT`,
  `CREATE INDEX bindings_by_thread ON bindings (thread)`,
  `CREATE TABLE held_threads (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    room TEXT NOT NULL,
    PRIMARY KEY (room, thread)
  ) STRICT, WITHOUT ROWID`,
  `CREATE TABLE awaited_turns (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    turn TEXT NOT NULL,
    surface TEXT NOT NULL,
    message_id TEXT,
    told INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (thread, turn, surface)
  ) STRICT, WITHOUT ROWID`,
  `CREATE INDEX awaited_turns_untold ON awaited_turns (thread) WHERE NOT told`,
  `CREATE TABLE watches (
    thread TEXT NOT NULL REFERENCES threads ON DELETE CASCADE,
    surface TEXT NOT NULL,
    in_group INTEGER NOT NULL,
    PRIMARY KEY (thread, surface)
  ) STRICT, WITHOUT ROWID`,
)
