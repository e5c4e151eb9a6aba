/** Lays a card out in Feishu's schema 2.0, and in the lesser forms for when that is refused. */
import { oneLine } from "../../domain/text.ts"
import type { Button, ButtonValue, Card, Entry } from "./card.ts"
import { toCardMarkdown } from "./markdown.ts"
import { type Block, defuse, maxPartBytes, toBlocks } from "./post.ts"

const maxElements = 200

const templates: Readonly<Record<Card["tone"], string>> = {
  neutral: "grey",
  busy: "wathet",
  waiting: "orange",
  success: "green",
  failure: "red",
}

const plain = (text: string): object => ({ tag: "plain_text", content: defuse(text.toWellFormed()) })
const literal = (text: string): object => ({ tag: "div", text: plain(text) })
const column = (element: object, width: "auto" | "weighted" = "auto"): object => ({
  tag: "column",
  width,
  ...(width === "weighted" && { weight: 1 }),
  vertical_align: "center",
  elements: [element],
})

const textOf = (entry: Entry): string =>
  "markdown" in entry ? entry.markdown : "code" in entry ? entry.code : entry.text

/** What the chat list and a notification show. */
const summary = ({ title, body: [first] }: Card): string =>
  defuse(oneLine(`${title} ${first ? textOf(first) : ""}`, 80).toWellFormed())

/** The `content` field of a card, or nothing if Feishu would find it too large. */
export const cardContent = (card: Card, valueOf: (action: string) => ButtonValue | undefined): string | undefined => {
  const button = ({ label, style, action }: Button): object => ({
    tag: "button",
    type: style,
    text: plain(oneLine(label, 100)),
    behaviors: [{ type: "callback", value: valueOf(action) }],
  })
  // This also keeps long text from the Markdown parser.
  if (card.body.reduce((sum, entry) => sum + textOf(entry).length, 0) > maxPartBytes) return undefined
  const element = (entry: Entry): object => {
    if ("markdown" in entry) {
      const content = toCardMarkdown(entry.markdown)
      return content === undefined ? literal(entry.markdown) : { tag: "markdown", content }
    }
    if ("code" in entry)
      return { tag: "column_set", background_style: "grey", columns: [column(literal(entry.code), "weighted")] }
    if (entry.button === undefined) return literal(entry.text)
    return { tag: "column_set", columns: [column(literal(entry.text), "weighted"), column(button(entry.button))] }
  }
  const content = JSON.stringify({
    schema: "2.0",
    config: { update_multi: true, summary: { content: summary(card) } },
    header: { title: plain(card.title), template: templates[card.tone] },
    body: { elements: [...card.body.map(element), ...card.buttons.map(button)] },
  })
  const fits =
    Buffer.byteLength(JSON.stringify(content)) <= maxPartBytes && content.split('"tag":').length <= maxElements
  return fits ? content : undefined
}

/** All of a card's text, for literal posts. */
export const cardBlocks = ({ title, body }: Card): ReadonlyArray<Block> => [
  { text: title },
  ...body.flatMap((entry) => {
    if ("markdown" in entry) return toBlocks(entry.markdown)
    return ["code" in entry ? { text: entry.code, language: entry.language ?? "" } : { text: entry.text }]
  }),
]

/** The title and the buttons. A row's button says which row it was beside. */
export const bare = (card: Card): Card => ({
  ...card,
  title: oneLine(card.title, 200),
  body: [],
  buttons: [
    ...card.body.flatMap((entry) =>
      "button" in entry && entry.button
        ? [{ ...entry.button, label: `${entry.button.label} · ${oneLine(entry.text, 30)}` }]
        : [],
    ),
    ...card.buttons,
  ],
})
