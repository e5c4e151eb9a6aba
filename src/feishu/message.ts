/** Turns Feishu's `im.message.receive_v1` event into the plain message that the rest of the bridge works on. */
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { fenced } from "./post.ts"

/** Feishu's ids go into URL paths and surface names, so they may hold no separator. */
export const FeishuId = Schema.String.pipe(Schema.pattern(/^[\w-]{1,128}$/))

const optional = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { nullable: true })

/** Feishu writes an absent id as a missing field, as null or as an empty string. */
export const AbsentOrId = optional(Schema.Union(FeishuId, Schema.Literal("")))

const Mention = Schema.Struct({
  key: Schema.String,
  id: Schema.Struct({ open_id: optional(Schema.String) }),
  name: optional(Schema.String),
})
type Mention = typeof Mention.Type

export const MessageEvent = Schema.Struct({
  sender: Schema.Struct({ sender_id: Schema.Struct({ open_id: AbsentOrId }), sender_type: Schema.String }),
  message: Schema.Struct({
    message_id: FeishuId,
    chat_id: FeishuId,
    chat_type: Schema.String,
    thread_id: AbsentOrId,
    message_type: Schema.String,
    content: Schema.String,
    create_time: Schema.NumberFromString.pipe(Schema.int()),
    mentions: optional(Schema.Array(Mention)),
  }),
})
export type MessageEvent = typeof MessageEvent.Type

export const Message = Schema.Struct({
  id: Schema.String,
  chatId: Schema.String,
  topicId: Schema.optional(Schema.String),
  inGroup: Schema.Boolean,
  sender: Schema.String,
  /** By Feishu's clock. */
  writtenAt: Schema.Number,
  text: Schema.String,
  /** Whether it held an image, a file or anything else that `text` leaves out. */
  hasMedia: Schema.Boolean,
})
export type Message = typeof Message.Type

const PostNode = Schema.Struct({
  tag: Schema.String,
  text: optional(Schema.String),
  href: optional(Schema.String),
  user_id: optional(Schema.String),
  user_name: optional(Schema.String),
  language: optional(Schema.String),
  emoji_type: optional(Schema.String),
})
type PostNode = typeof PostNode.Type

const parseText = Schema.decodeOption(Schema.parseJson(Schema.Struct({ text: Schema.String })))
const parsePost = Schema.decodeOption(
  Schema.parseJson(Schema.Struct({ title: optional(Schema.String), content: Schema.Array(Schema.Array(PostNode)) })),
)

type Content = Pick<Message, "text" | "hasMedia">

const readContent = ({ message }: MessageEvent, botId: string): Option.Option<Content> => {
  const mentioned = (key: string | undefined): string | undefined => {
    const mention = message.mentions?.find((each) => each.key === key || each.id.open_id === key)
    return mention && (mention.id.open_id === botId ? "" : `@${mention.name ?? ""}`)
  }

  const nodeText = ({ tag, text = "", href, user_id, user_name = "", language = "", emoji_type }: PostNode): string => {
    switch (tag) {
      case "at":
        return mentioned(user_id) ?? `@${user_name}`
      case "a":
        return href === undefined || href === text ? text : `[${text}](${href})`
      case "code_block":
        return fenced(text.replace(/\n$/, ""), language.toLowerCase())
      case "emotion":
        return `[${emoji_type}]`
      default:
        return text
    }
  }

  switch (message.message_type) {
    case "text":
      return Option.map(parseText(message.content), ({ text }) => ({
        text: text.replace(/@_user_\d+/g, (key) => mentioned(key) ?? key),
        hasMedia: false,
      }))
    case "post":
      return Option.map(parsePost(message.content), ({ title, content }) => ({
        text: [...(title ? [title] : []), ...content.map((row) => row.map(nodeText).join(""))].join("\n"),
        hasMedia: content.some((row) => row.some(({ tag }) => tag === "img" || tag === "media")),
      }))
    default:
      return Option.none()
  }
}

/** The message, if a person wrote it to the bot: in a private chat, or in a group with a mention. */
export const addressedTo = (botId: string, event: MessageEvent): Option.Option<Message> => {
  const { message, sender } = event
  const inGroup = message.chat_type !== "p2p"
  if (sender.sender_type !== "user" || !sender.sender_id.open_id) return Option.none()
  if (inGroup && !message.mentions?.some((mention) => mention.id.open_id === botId)) return Option.none()

  const { text, hasMedia } = Option.getOrElse(readContent(event, botId), () => ({ text: "", hasMedia: true }))
  return Option.some({
    id: message.message_id,
    chatId: message.chat_id,
    topicId: message.thread_id || undefined,
    inGroup,
    sender: sender.sender_id.open_id,
    writtenAt: message.create_time,
    // The first line of pasted code keeps its indentation; the space after a mention is none.
    text: text.replace(/^\s*\n|^ (?! )/, "").trimEnd(),
    hasMedia,
  })
}
