/** Turns Feishu's `im.message.receive_v1` event into the plain message that the rest of the bridge works on. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { oneLine } from "../../domain/text.ts"
import { Content, optional, readContent } from "./content.ts"

/** Feishu's ids go into URL paths and surface names, so they may hold no separator. */
const FeishuId = Schema.String.pipe(Schema.pattern(/^[\w-]{1,128}$/))

/** Feishu writes an absent id as a missing field, as null or as an empty string. */
const AbsentOrId = optional(Schema.Union(FeishuId, Schema.Literal("")))

const Mention = Schema.Struct({
  key: Schema.String,
  id: Schema.Struct({ open_id: optional(Schema.String) }),
  name: optional(Schema.String),
})

export const MessageEvent = Schema.Struct({
  sender: Schema.Struct({ sender_id: Schema.Struct({ open_id: AbsentOrId }), sender_type: Schema.String }),
  message: Schema.Struct({
    message_id: FeishuId,
    chat_id: FeishuId,
    chat_type: Schema.String,
    thread_id: AbsentOrId,
    parent_id: AbsentOrId,
    message_type: Schema.String,
    content: Schema.String,
    create_time: Schema.NumberFromString.pipe(Schema.int()),
    mentions: optional(Schema.Array(Mention)),
  }),
})
export type MessageEvent = typeof MessageEvent.Type

/** A message as Feishu's API gives it, which spells things otherwise than its events do. */
export const FetchedMessage = Schema.Struct({
  thread_id: AbsentOrId,
  msg_type: Schema.String,
  deleted: optional(Schema.Boolean),
  body: optional(Schema.Struct({ content: Schema.String })),
  mentions: optional(Schema.Array(Schema.Struct({ ...Mention.fields, id: Schema.String }))),
})
export type FetchedMessage = typeof FetchedMessage.Type

export const Message = Schema.Struct({
  id: Schema.String,
  chatId: Schema.String,
  topicId: Schema.optional(Schema.String),
  inGroup: Schema.Boolean,
  sender: Schema.String,
  /** By Feishu's clock. */
  writtenAt: Schema.Number,
  /** The message that it quotes. In a topic, that is always the topic's first. */
  parentId: Schema.optional(Schema.String),
  ...Content.fields,
})
export type Message = typeof Message.Type

/** The message, if a person wrote it to the bot: in a private chat, or in a group with a mention. */
export const addressedTo = (botId: string, event: MessageEvent): Option.Option<Message> => {
  const { message, sender } = event
  const inGroup = message.chat_type !== "p2p"
  if (sender.sender_type !== "user" || !sender.sender_id.open_id) return Option.none()
  if (inGroup && !message.mentions?.some((mention) => mention.id.open_id === botId)) return Option.none()

  const mentions = (message.mentions ?? []).map(({ key, id, name }) => ({ key, id: id.open_id, name }))
  return Option.some({
    id: message.message_id,
    chatId: message.chat_id,
    topicId: message.thread_id || undefined,
    inGroup,
    sender: sender.sender_id.open_id,
    writtenAt: message.create_time,
    parentId: message.parent_id || undefined,
    ...readContent({ type: message.message_type, json: message.content, mentions }, botId),
  })
}

/** Whether a message with no text still has something for Codex. */
export const holdsMore = ({ attachments, unsupported, parentId, topicId }: Message): boolean =>
  attachments.length > 0 || unsupported !== undefined || (parentId !== undefined && topicId === undefined)

/** Enough of a message for its writer to know it by. */
export const excerptOf = ({ text, attachments, unsupported }: Message): string =>
  oneLine(text || attachments[0]?.name || unsupported || "…", 40)
