/**
 * Lays text out as Feishu posts.
 *
 * - Only `text` and `code_block` nodes are used. Feishu interprets neither, so no answer can fire a mention, and no
 *   image link or table can get a message refused.
 * - Splitting loses nothing but the line break at a cut, and code stays code on both sides of it.
 */
import * as Schema from "effect/Schema"
import { closesFence, type Fence, fenceOpenedBy } from "./fences.ts"

export const Block = Schema.Struct({
  text: Schema.String,
  /** Present, though perhaps empty, when the block is code. */
  language: Schema.optional(Schema.String),
})
export type Block = typeof Block.Type

/** Feishu takes 30 KB of request body; the rest is room for the envelope. */
export const maxPartBytes = 28_000

/** Separates fenced code from prose. A fence left open runs to the end. */
export const toBlocks = (markdown: string): ReadonlyArray<Block> => {
  const blocks: Array<Block> = []
  let lines: Array<string> = []
  let open: Fence | undefined
  const endBlock = (): void => {
    const text = lines.join("\n")
    if (text.trim() !== "") blocks.push(open ? { text, language: open.language } : { text })
    lines = []
  }

  for (const line of markdown.toWellFormed().split(/\r?\n/)) {
    const opened: Fence | undefined = open === undefined ? fenceOpenedBy(line) : undefined
    if (opened !== undefined || (open !== undefined && closesFence(line, open))) {
      if (opened?.lead.trim()) lines.push(opened.lead)
      endBlock()
      open = opened
    } else lines.push(line)
  }
  endBlock()
  return blocks
}

const highlighted = new Set(
  "BASH C CPP GO HTML JAVA JAVASCRIPT JSON KOTLIN PHP PYTHON RUBY RUST SHELL SQL SWIFT TYPESCRIPT XML YAML".split(" "),
)

// Feishu documents these nodes as literal. The invisible joiner keeps a mention inert even where it is not.
export const defuse = (prose: string): string => prose.replace(/<(?=at\b)/gi, "<\u2060")

const toNode = ({ text, language }: Block): object => {
  if (language === undefined) return { tag: "text", text: defuse(text) }
  const name = language.toUpperCase()
  return { tag: "code_block", text, ...(highlighted.has(name) && { language: name }) }
}

/** The `content` field of a post. Feishu shows the one locale given to every reader. */
export const toContent = (blocks: ReadonlyArray<Block>): string =>
  JSON.stringify({ zh_cn: { content: blocks.map((block) => [toNode(block)]) } })

/** Content is JSON inside JSON, so a quote costs four bytes and a control character seven. */
export const wireBytes = (text: string): number => Buffer.byteLength(JSON.stringify(JSON.stringify(defuse(text)))) - 6
const nodeBytes = 80
const lineBreakBytes = wireBytes("\n")
const maxBytesPerCodePoint = 7

/** Cuts a line between code points, into pieces that fit `room` whatever they hold. */
export const piecesOf = (line: string, room: number): ReadonlyArray<string> =>
  line.match(new RegExp(`.{1,${Math.floor(room / maxBytesPerCodePoint)}}`, "gsu")) ?? []

/** Packs blocks into parts of at most `limit` bytes on the wire, cutting between lines where it can. */
export const split = (blocks: ReadonlyArray<Block>, limit: number): ReadonlyArray<ReadonlyArray<Block>> => {
  const parts: Array<Array<Block>> = []
  let part: Array<Block> = []
  let used = 0
  const room = limit - nodeBytes

  for (const block of blocks) {
    let text = ""
    const endBlock = (): void => {
      if (text !== "") part.push({ ...block, text })
      text = ""
    }
    used += nodeBytes
    for (const [lineNumber, line] of block.text.split("\n").entries()) {
      for (const [index, piece] of (wireBytes(line) <= room ? [line] : piecesOf(line, room)).entries()) {
        const separator = lineNumber > 0 && index === 0 ? "\n" : ""
        const bytes = wireBytes(piece)
        if (used + lineBreakBytes + bytes <= limit) {
          text += separator + piece
          used += lineBreakBytes + bytes
        } else {
          endBlock()
          parts.push(part)
          part = []
          text = piece
          used = nodeBytes + bytes
        }
      }
    }
    endBlock()
  }
  return [...parts, part].filter((each) => each.length > 0)
}

/** Hides what Feishu's content audit is known to refuse: e-mail addresses and phone numbers. */
export const maskContacts = (blocks: ReadonlyArray<Block>): ReadonlyArray<Block> =>
  blocks.map((block) => ({
    ...block,
    text: block.text
      .replace(/[\w.+-]{1,64}@[\w-]+(\.[\w-]+)+/g, "***@***")
      .replace(/(?<![\w.])(\+\d{1,3}[ -]?)?\d{3}[ -]?\d{3,4}[ -]?\d{4}(?!\w)/g, "***"),
  }))
