import { type Migration, statements } from "../migrate.ts"

/** The Feishu surface's tables. All that belongs to a connection goes when its app or its assistant does. */
export const feishu: Migration = statements(
  `CREATE TABLE feishu_apps (
    assistant TEXT PRIMARY KEY REFERENCES assistants (name) ON DELETE CASCADE,
    app_id TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    app_secret TEXT NOT NULL,
    webhook TEXT,
    bot_id TEXT NOT NULL,
    language TEXT NOT NULL,
    progress TEXT NOT NULL,
    last_error TEXT,
    socket_state TEXT NOT NULL DEFAULT 'starting',
    socket_error TEXT
  ) STRICT`,
  `CREATE TABLE feishu_people (
    assistant TEXT NOT NULL REFERENCES feishu_apps (assistant) ON DELETE CASCADE,
    open_id TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (assistant, open_id)
  ) STRICT`,
  `CREATE TABLE feishu_pairings (
    assistant TEXT PRIMARY KEY REFERENCES feishu_apps (assistant) ON DELETE CASCADE,
    code TEXT NOT NULL,
    role TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    guesses_left INTEGER NOT NULL
  ) STRICT`,
  // `person` is who the bot talks to in a private chat, and null in a group.
  `CREATE TABLE feishu_chats (
    assistant TEXT NOT NULL REFERENCES feishu_apps (assistant) ON DELETE CASCADE,
    surface TEXT NOT NULL,
    person TEXT,
    last_message_id TEXT NOT NULL,
    rebound_at INTEGER,
    PRIMARY KEY (assistant, surface)
  ) STRICT`,
  // Where the bot may speak: in a group, and in the private chat of someone who is still allowed.
  `CREATE VIEW feishu_reached_chats AS
    SELECT assistant, surface, last_message_id FROM feishu_chats AS chat
    WHERE person IS NULL OR EXISTS (
      SELECT 1 FROM feishu_people WHERE assistant = chat.assistant AND open_id = chat.person AND role = 'allowed')`,
  // Groups of which Feishu has said that a message lay outside any topic.
  `CREATE TABLE feishu_ordinary_groups (
    assistant TEXT NOT NULL REFERENCES feishu_apps (assistant) ON DELETE CASCADE,
    chat_id TEXT NOT NULL,
    PRIMARY KEY (assistant, chat_id)
  ) STRICT`,
  // A settled row keeps its id, to recognise duplicates, and loses its message.
  `CREATE TABLE feishu_inbox (
    id INTEGER PRIMARY KEY,
    assistant TEXT NOT NULL REFERENCES feishu_apps (assistant) ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    received_at INTEGER NOT NULL,
    message TEXT,
    action TEXT,
    UNIQUE (assistant, message_id)
  ) STRICT`,
  `CREATE TABLE feishu_cards (
    id TEXT PRIMARY KEY,
    assistant TEXT NOT NULL REFERENCES feishu_apps (assistant) ON DELETE CASCADE,
    surface TEXT NOT NULL,
    key TEXT NOT NULL,
    card TEXT NOT NULL,
    actions TEXT NOT NULL,
    has_buttons INTEGER NOT NULL,
    for_show INTEGER NOT NULL,
    version INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    first_tried INTEGER,
    delivered INTEGER NOT NULL DEFAULT 0,
    message_id TEXT,
    spilled TEXT NOT NULL DEFAULT '[]',
    UNIQUE (assistant, surface, key)
  ) STRICT`,
  `CREATE INDEX feishu_cards_by_age ON feishu_cards (changed_at)`,
  `CREATE TABLE feishu_usage (
    app_id TEXT NOT NULL,
    month TEXT NOT NULL,
    calls INTEGER NOT NULL,
    PRIMARY KEY (app_id, month)
  ) STRICT`,
  `CREATE TABLE feishu_replies (
    id INTEGER PRIMARY KEY,
    assistant TEXT NOT NULL REFERENCES feishu_apps (assistant) ON DELETE CASCADE,
    chat_id TEXT NOT NULL,
    surface TEXT NOT NULL,
    uuid TEXT NOT NULL,
    for_show INTEGER NOT NULL,
    payload TEXT NOT NULL
  ) STRICT`,
  `CREATE INDEX feishu_replies_by_chat ON feishu_replies (assistant, chat_id, for_show, id)`,
  `CREATE TABLE feishu_webhook (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    port INTEGER NOT NULL,
    listening INTEGER NOT NULL,
    error TEXT
  ) STRICT`,
)
