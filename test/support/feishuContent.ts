/** How the Feishu stand-in reads a message's content: what a person sees of it, and what Feishu refuses in it. */
import type { Nodes } from "mdast"
import { fromMarkdown } from "mdast-util-from-markdown"
import { gfmFromMarkdown } from "mdast-util-gfm"
import { gfm } from "micromark-extension-gfm"

const limits = { tablesPerCard: 3, elementsPerCard: 200 }

export interface Button {
  readonly label: string
  /** The text of its row, if it is in one. */
  readonly beside: string
  readonly value: unknown
}

export interface Shown {
  text: string
  mentions: boolean
  colour: string | undefined
  buttons: Button[]
}

export class Refused extends Error {
  readonly code: number
  constructor(code: number, message: string) {
    super(message)
    this.code = code
  }
}

interface Element {
  tag: string
  content: string
  text: { content: string }
  columns: { elements: Element[] }[]
  behaviors: { value: unknown }[]
}

type PostNode = { tag: string; text: string; language?: string }

const mention = /<at\b/i

const post = (rows: PostNode[][]): Shown => {
  const show = (node: PostNode) =>
    node.tag === "code_block" ? `\`\`\`${node.language?.toLowerCase() ?? ""}\n${node.text}\n\`\`\`` : node.text
  return {
    text: rows.map((row) => row.map(show).join("")).join("\n"),
    mentions: rows.flat().some((node) => node.tag === "at" || (node.tag === "md" && mention.test(node.text))),
    colour: undefined,
    buttons: [],
  }
}

const nodesIn = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(nodesIn) : [])]

/** Every node of the text, read as full GFM. */
export const markdownNodes = (text: string) =>
  nodesIn(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }))

export const withoutEntities = (text: string) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))

const card = (json: string): Shown => {
  const { schema, config, header, body } = JSON.parse(json)
  if (schema !== "2.0" || config?.update_multi !== true) throw new Refused(230099, "not a shared 2.0 card")
  if (json.split('"tag":').length - 1 > limits.elementsPerCard) throw new Refused(230099, "too many elements")

  const lines: string[] = header ? [header.title.content] : []
  const markdown: string[] = []
  const buttons: Button[] = []
  const read = (element: Element, inRow: boolean): void => {
    if (element.tag === "div") lines.push(element.text.content)
    else if (element.tag === "markdown") {
      lines.push(withoutEntities(element.content))
      markdown.push(element.content)
    } else if (element.tag === "column_set")
      for (const inner of element.columns.flatMap(({ elements }) => elements)) read(inner, true)
    else if (element.tag === "button")
      buttons.push({
        label: element.text.content,
        beside: inRow ? lines.at(-1)! : "",
        value: element.behaviors[0]!.value,
      })
    else throw new Refused(230099, `unknown element ${element.tag}`)
  }
  for (const element of body.elements) read(element, false)

  const kinds = markdown.flatMap((text) => (/[|:!]/.test(text) ? markdownNodes(text) : [])).map(({ type }) => type)
  if (kinds.filter((kind) => kind === "table").length > limits.tablesPerCard)
    throw new Refused(230099, "too many tables")
  if (kinds.some((kind) => kind.startsWith("image"))) throw new Refused(230099, "invalid image key")
  return {
    text: lines.join("\n"),
    mentions: markdown.some((text) => mention.test(text)),
    colour: header?.template,
    buttons,
  }
}

const read = (type: string, json: string): Shown => {
  if (type === "interactive") return card(json)
  const content = JSON.parse(json)
  if (type === "post") return post((content.zh_cn ?? content.en_us).content)
  if (type === "text")
    return { text: content.text, mentions: mention.test(content.text), colour: undefined, buttons: [] }
  throw new Refused(230001, `unknown message type ${type}`)
}

export const render = (type: string, json: string): Shown | Refused => {
  try {
    const shown = read(type, json)
    return shown.text === "" ? new Refused(230001, "empty message content") : shown
  } catch (error) {
    return error instanceof Refused ? error : new Refused(230001, "invalid message content")
  }
}
