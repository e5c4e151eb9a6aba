/** Text as a terminal shows it. */
import { eastAsianWidth } from "get-east-asian-width"

// Control characters can move the cursor or set the clipboard, and direction overrides can disguise a command.
// oxlint-disable-next-line no-control-regex
const unsafe = /[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g

/** Keeps line breaks, and turns every other control character into a space. */
export const printable = (text: string): string => text.replace(unsafe, " ")

/** Escapes the control characters that `JSON.stringify` leaves raw. The value read back is the same. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value).replace(unsafe, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)

export const oneLine = (text: string): string => printable(text).replaceAll("\n", " ")

const ascii = /^[ -~]*$/
const zeroWidth = /[\u0300-\u036f]|[\u200b-\u200f]|[\ufe00-\ufe0f]/

const cellsOf = (char: string): number => (zeroWidth.test(char) ? 0 : eastAsianWidth(char.codePointAt(0) ?? 0))

/** How many cells `text` takes. A Chinese character takes two. */
export const width = (text: string): number => {
  if (ascii.test(text)) return text.length
  let cells = 0
  for (const char of text) cells += cellsOf(char)
  return cells
}

/** Cuts `text` to at most `cells`, ending in an ellipsis if anything was cut. */
export const clip = (text: string, cells: number): string => {
  if (text.length * 2 <= cells || width(text) <= cells) return text
  let kept = ""
  let used = 1
  for (const char of text) {
    used += cellsOf(char)
    if (used > cells) break
    kept += char
  }
  return `${kept}…`
}

/** Aligns rows in columns. The last column is never measured, so put long free text there. */
export const table = (rows: ReadonlyArray<ReadonlyArray<string>>, indent = ""): string => {
  const widths: Array<number> = []
  for (const row of rows) {
    for (let column = 0; column < row.length - 1; column++) {
      widths[column] = Math.max(widths[column] ?? 0, width(row[column] ?? ""))
    }
  }
  const pad = (cell: string, column: number): string => {
    const cells = widths[column]
    return cells === undefined ? cell : cell + " ".repeat(Math.max(0, cells - width(cell)))
  }
  return rows.map((row) => indent + oneLine(row.map(pad).join("  ")).trimEnd()).join("\n")
}

const units = [
  ["y", 365 * 86_400_000],
  ["mo", 30 * 86_400_000],
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const

/** "just now", "5m ago", "3d ago". Both times are in milliseconds. */
export const ago = (time: number, now: number): string => {
  const unit = units.find((unit) => now - time >= unit[1])
  return unit === undefined ? "just now" : `${Math.floor((now - time) / unit[1])}${unit[0]} ago`
}

/** "1 thread", "2 threads". */
export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`

/** One word of a command that people will paste into a shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./\u4e00-\u9fff-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
