/**
 * Cuts Markdown into parts that each fit a card. It reads line by line, so the parser never sees more than one part.
 *
 * - A cut falls between paragraphs where it can, else between lines, else between characters.
 * - A code fence is closed before a cut and opened again after it. A table gets its header again.
 */
import { closesFence, type Fence, fenceOpenedBy } from "./fences.ts"
import { growth, isTableRule, maxTables } from "./markdown.ts"
import { piecesOf, wireBytes } from "./post.ts"

const cost = (line: string): number => wireBytes(`${line}\n`) + growth(line)

/** A stretch that is best kept whole: a paragraph, a table or a fenced block, with the blank lines after it. */
interface Passage {
  readonly lines: Array<string>
  readonly fence?: Fence
  closed?: boolean
  tables: number
}

const toPassages = (markdown: string): ReadonlyArray<Passage> => {
  const passages: Array<Passage> = []
  let current: Passage | undefined
  const begin = (passage: Passage): Passage => (passages.push(passage), passage)

  for (const line of markdown.toWellFormed().split(/\r\n?|\n/)) {
    const fence = fenceOpenedBy(line)
    if (current?.fence !== undefined) {
      current.lines.push(line)
      if (closesFence(line, current.fence)) [current.closed, current] = [true, undefined]
    } else if (fence !== undefined) {
      current = begin({ lines: [line], fence, tables: 0 })
    } else if (isTableRule(line)) {
      current = begin({ lines: [...(current?.lines.splice(-1) ?? []), line], tables: 1 })
    } else {
      current ??= begin({ lines: [], tables: 0 })
      current.lines.push(line)
      if (line.trim() === "") current = undefined
    }
  }
  return passages
}

const cutLine = (line: string, room: number): ReadonlyArray<string> =>
  cost(line) <= room ? [line] : piecesOf(line, room - cost(""))

const total = (lines: ReadonlyArray<string>): number => lines.reduce((sum, line) => sum + cost(line), 0)

/** Parts of at most `limit` bytes on the wire once rewritten. */
export const splitMarkdown = (markdown: string, limit: number): ReadonlyArray<string> => {
  const parts: Array<string> = []
  let part: Array<string> = []
  let [used, tables] = [0, 0]
  const startPart = (lines: ReadonlyArray<string>): void => {
    parts.push(part.join("\n"))
    part = [...lines]
    used = total(lines)
    tables = 0
  }
  // What is held back leaves room for a closing fence.
  const room = limit - 100

  for (const { lines, fence, closed, tables: added } of toPassages(markdown)) {
    const size = total(lines)
    if (tables + added > maxTables || (used + size > room && (size <= room || used > room / 2))) startPart([])
    tables += added

    const header = added > 0 && total(lines.slice(0, 2)) < room / 4 ? lines.slice(0, 2) : []
    const reopening = fence ? [fence.marks + fence.language] : header
    let indent = " ".repeat(fence?.lead.length ?? 0)
    for (const line of closed ? lines.slice(0, -1) : lines) {
      for (const [index, piece] of cutLine(line, room * 0.75).entries()) {
        const bytes = cost(piece)
        // The pieces of one line are joined again as far as they fit, so no line break is made up inside a part.
        if (used + bytes > room) {
          if (fence) part.push(indent + fence.marks)
          startPart(reopening)
          ;[tables, indent] = [added, ""]
          part.push(piece)
        } else part.push(index === 0 ? piece : `${part.pop()}${piece}`)
        used += bytes
      }
    }
    if (fence) {
      part.push(indent + fence.marks)
      used += cost(indent + fence.marks)
    }
  }
  startPart([])
  return parts.map((text) => text.trimEnd()).filter((text) => text !== "")
}
