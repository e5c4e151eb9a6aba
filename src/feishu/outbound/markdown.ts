/**
 * Rewrites Markdown into what a card accepts. The source is edited in place, so all else reads as it was written.
 *
 * - Outside code, a tag is shown as text. Inside, a mention is made inert too, in case Feishu sees the code differently.
 * - Only links to the web stay links. An image, which would fail the whole card, and a link to a file show as written.
 */
import type { Nodes } from "mdast"
import { fromMarkdown, type Options } from "mdast-util-from-markdown"
import { gfmFromMarkdown } from "mdast-util-gfm"
import { gfm } from "micromark-extension-gfm"
import { defuse } from "./post.ts"

/** Syntax that is escaped anyway, or that cannot change what is code or a link and is slow on bad input. */
const ignored = [
  ["htmlFlow", "htmlText", "labelStartImage", "definition", "gfmFootnoteDefinition"],
  ["attention", "strikethrough", "emailAutolink", "protocolAutolink", "wwwAutolink"],
].flat()

const options: Options = {
  extensions: [gfm(), { disable: { null: ignored } }],
  mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
}

const unsafe = /<|!(?=\[)|\](?=[(:])/g
const escapedOrUnsafe = new RegExp(String.raw`\\[\\<!\]]|${unsafe.source}`, "g")

const asText = (source: string): string =>
  source.replace(escapedOrUnsafe, (found) => (found === "\\\\" ? found : `&#${found.charCodeAt(found.length - 1)};`))

/** The most bytes that rewriting adds to this text. */
export const growth = (source: string): number => 4 * (source.match(escapedOrUnsafe)?.length ?? 0)

export const maxTables = 3

/** Whether a line could be the one under a table's header. */
export const isTableRule = (line: string): boolean =>
  /^[\s>|:-]+$/.test(line) && /[|:]/.test(line) && line.includes("-")

const tablesIn = (node: Nodes): number =>
  "children" in node ? node.children.reduce((sum, child) => sum + tablesIn(child), Number(node.type === "table")) : 0

const maxMarks = 3000
const deeplyNested = /^(?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){17}|\[(?:[^[\]]*\[){16}/m

/** The parser's time grows with the square of these, and the host has other chats to serve. */
const isTangled = (source: string): boolean =>
  (source.match(/[[\]|<>\n]|`+|[-+*.)][ \t]/g)?.length ?? 0) > maxMarks || deeplyNested.test(source)

interface Edit {
  readonly start: number
  readonly end: number
  readonly text: string
}

/** The stretches that are not to be escaped, in order. */
const editsIn = (source: string, node: Nodes): ReadonlyArray<Edit> => {
  const [start, end] = [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0]
  if (node.type === "code" || node.type === "inlineCode") return [{ start, end, text: source.slice(start, end) }]
  const inner = "children" in node ? node.children.flatMap((child) => editsIn(source, child)) : []
  if (node.type !== "link" || !/^https?:\/\//i.test(node.url)) return inner
  if (source[start] === "<") return [{ start, end, text: asText(source.slice(start + 1, end - 1)) }]
  const labelEnd = node.children.at(-1)?.position?.end.offset
  return labelEnd === undefined ? [] : [...inner, { start: labelEnd, end: labelEnd + 1, text: source.charAt(labelEnd) }]
}

/** Gives nothing for text that is better shown literally. */
export const toCardMarkdown = (markdown: string): string | undefined => {
  // The parser leaves a leading byte order mark out of its offsets.
  const source = markdown.toWellFormed().replace(/^\uFEFF+/, "")
  if (source.search(unsafe) < 0 && source.split("\n").filter(isTableRule).length <= maxTables) return source
  if (isTangled(source)) return undefined
  const tree = fromMarkdown(source, options)
  if (tablesIn(tree) > maxTables) return undefined

  let [rewritten, done] = ["", 0]
  for (const { start, end, text } of editsIn(source, tree)) {
    rewritten += asText(source.slice(done, start)) + text
    done = end
  }
  return defuse(rewritten + asText(source.slice(done)))
}
