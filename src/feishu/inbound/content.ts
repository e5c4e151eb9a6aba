/** Reads what a message of any kind holds. */
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { fenced } from "../../domain/text.ts"

/** Feishu leaves a field out, or gives null. */
export const optional = <A, I>(
  schema: Schema.Schema<A, I>,
): Schema.optionalWith<Schema.Schema<A, I>, { nullable: true }> => Schema.optionalWith(schema, { nullable: true })

/** It goes into a URL's path. */
const ResourceKey = Schema.String.pipe(Schema.pattern(/^[\w-]{1,200}$/))

export const Attachment = Schema.Struct({
  kind: Schema.Literal("image", "file"),
  key: ResourceKey,
  name: Schema.String,
})
export type Attachment = typeof Attachment.Type

export const Content = Schema.Struct({
  text: Schema.String,
  attachments: Schema.Array(Attachment),
  /** The kind of what Codex cannot take, such as `audio` or `sticker`. */
  unsupported: Schema.optional(Schema.String),
})
export type Content = typeof Content.Type

export interface RawContent {
  readonly type: string
  readonly json: string
  readonly mentions: ReadonlyArray<{
    readonly key: string
    readonly id: string | undefined
    readonly name?: string | undefined
  }>
}

const PostNode = Schema.Struct({
  tag: Schema.String,
  text: optional(Schema.String),
  href: optional(Schema.String),
  user_id: optional(Schema.String),
  user_name: optional(Schema.String),
  language: optional(Schema.String),
  emoji_type: optional(Schema.String),
  image_key: optional(ResourceKey),
})
type PostNode = typeof PostNode.Type

const parser = <A, I>(schema: Schema.Schema<A, I>) => Schema.decodeOption(Schema.parseJson(schema))

const parseText = parser(Schema.Struct({ text: Schema.String }))
const parsePost = parser(
  Schema.Struct({ title: optional(Schema.String), content: Schema.Array(Schema.Array(PostNode)) }),
)
const parseImage = parser(Schema.Struct({ image_key: ResourceKey }))
const parseFile = parser(Schema.Struct({ file_key: ResourceKey, file_name: Schema.String }))
const parseCard = parser(Schema.Unknown)

const image = (key: string): Attachment => ({ kind: "image", key, name: "image" })

const DEEPEST_CARD = 20

/** Cards come in several schemas, which all keep their words under `content` or `text`. */
const wordsOfCard = (node: unknown, depth = 0): ReadonlyArray<string> =>
  !Predicate.isObject(node) || depth > DEEPEST_CARD || ("tag" in node && node.tag === "button")
    ? []
    : Object.entries(node).flatMap(([key, value]) =>
        Predicate.isString(value) && (key === "content" || key === "text") ? value : wordsOfCard(value, depth + 1),
      )

const read = ({ type, json, mentions }: RawContent, botId: string): Option.Option<Content> => {
  const mentioned = (key: string | undefined): string | undefined => {
    const mention = mentions.find((each) => each.key === key || each.id === key)
    return mention && (mention.id === botId ? "" : `@${mention.name ?? ""}`)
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

  switch (type) {
    case "text":
      return Option.map(parseText(json), ({ text }) => ({
        text: text.replace(/@_user_\d+/g, (key) => mentioned(key) ?? key),
        attachments: [],
      }))
    case "post":
      return Option.map(parsePost(json), ({ title, content }) => ({
        text: [...(title ? [title] : []), ...content.map((row) => row.map(nodeText).join(""))].join("\n"),
        attachments: content
          .flat()
          .flatMap(({ tag, image_key }) => (tag === "img" && image_key ? image(image_key) : [])),
        unsupported: content.flat().some(({ tag }) => tag === "media") ? "video" : undefined,
      }))
    case "image":
      return Option.map(parseImage(json), ({ image_key }) => ({ text: "", attachments: [image(image_key)] }))
    case "file":
      return Option.map(parseFile(json), ({ file_key: key, file_name: name }) => ({
        text: "",
        attachments: [{ kind: "file", key, name }],
      }))
    case "interactive":
      return Option.map(parseCard(json), (card) => ({ text: wordsOfCard(card).join("\n"), attachments: [] }))
    default:
      return Option.none()
  }
}

export const readContent = (raw: RawContent, botId: string): Content =>
  Option.match(read(raw, botId), {
    onNone: () => ({ text: "", attachments: [], unsupported: raw.type === "media" ? "video" : raw.type.slice(0, 40) }),
    // The first line of pasted code keeps its indentation; the space after a mention is none.
    onSome: (content) => ({ ...content, text: content.text.replace(/^\s*\n|^ (?! )/, "").trimEnd() }),
  })
