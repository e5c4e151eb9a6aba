/**
 * What a search finds, on either database engine and in the local journal.
 *
 * - A text matches when it has every word of the search, whatever the case or width. Nothing typed is an operator.
 * - Chinese, like other scripts written without spaces, matches as any run of characters.
 * - Any other word matches a whole word, or neighbouring parts of a camelCase or snake_case identifier.
 * - A text that matches has all the tokens of the search. The reverse need not hold, so an index only proposes
 *   candidates, and `snippetOf` judges them.
 */
import { foldTyped, foldWidth } from "./text.ts"

export interface Search {
  /** Folded words, without their underscores. */
  readonly words: ReadonlyArray<string>
  /** Folded runs of a script written without spaces. */
  readonly runs: ReadonlyArray<string>
  /** Matches in every word or run of a text that could be one of these, so the rest need not be looked at. */
  readonly clue: RegExp
}

/** `[start, end)` in UTF-16 units. */
export type Range = readonly [start: number, end: number]

export interface Snippet {
  readonly text: string
  readonly matches: ReadonlyArray<Range>
}

const MOST_PARTS_JOINED = 5
/** Anything longer is encoded data, whose parts mean nothing. */
const LONGEST_IDENTIFIER = 128
const SNIPPET_LENGTH = 160
const SNIPPET_LEAD = 24

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ーｰﾞﾟ]/u
const IN_WORD = /[\p{L}\p{N}\p{M}_＿]/u
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?=\p{Lu}\p{Ll})|\p{Lu}*[^\p{Lu}_＿]+|\p{Lu}+/gu
const PLAIN_WORD = /^[a-z\d]*$/
const CAPITALISED = /^[A-Z][a-z\d]*$/
const PLAIN_RUN = /^[\u4e00-\u9fff]+$/
/** Anything that folding might do more to than change its case. */
const MAY_FOLD = /[^\0-\x7f\u4e00-\u9fff，。、；：？！（）【】《》「」“”‘’—…]/

/** Lower case spells a sigma by its place in the word, which differs between an identifier and its parts. */
const foldWord = (word: string): string => foldTyped(word).replaceAll("_", "").replaceAll("ς", "σ")
const foldRun = (run: string): string => (PLAIN_RUN.test(run) ? run : foldWidth(run))

const [GAP, WORD, RUN] = [1, 2, 3]
/** By code point. Remembering is several times faster than matching Unicode properties all along a text. */
const kinds = new Uint8Array(0x110000)

const learnKind = (point: number): number => {
  const character = String.fromCodePoint(point)
  return (kinds[point] = UNSPACED.test(character) ? RUN : IN_WORD.test(character) ? WORD : GAP)
}

const kindOf = (point: number): number => kinds[point] || learnKind(point)

const characterStart = (text: string, at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at)

/** Visits each word and each run as it is written. */
const visitPieces = (text: string, visit: (piece: string, isRun: boolean, start: number) => void): void => {
  let start = 0
  let open = GAP
  for (let at = 0; at <= text.length;) {
    const point = at < text.length ? (text.codePointAt(at) ?? 0) : 0
    const kind = kindOf(point)
    if (kind !== open) {
      if (open !== GAP) visit(text.slice(start, at), open === RUN, start)
      start = at
      open = kind
    }
    at += point > 0xffff ? 2 : 1
  }
}

/** The word, run or gap that holds this place. */
const pieceAround = (text: string, place: number): Range => {
  const kindAt = (at: number): number => kindOf(text.codePointAt(characterStart(text, at)) ?? 0)
  const kind = kindAt(place)
  let [start, end] = [place, place + 1]
  while (start > 0 && kindAt(start - 1) === kind) start--
  while (end < text.length && kindAt(end) === kind) end++
  return [start, end]
}

type Visit = (folded: string, start: number, end: number) => void

const visitIdentifier = (identifier: string, at: number, visit: Visit): void => {
  visit(foldWord(identifier), at, at + identifier.length)
  if (identifier.length > LONGEST_IDENTIFIER) return
  const parts = Array.from(identifier.matchAll(PART), ({ 0: part, index }) => ({
    folded: foldWord(part),
    start: at + index,
    end: at + index + part.length,
  }))
  parts.forEach(({ start }, first) => {
    let joined = ""
    for (const { folded, end } of parts.slice(first, first + MOST_PARTS_JOINED)) visit((joined += folded), start, end)
  })
}

/** Visits the folded words and runs of a text that begins at `offset`. */
const scan = (text: string, offset: number, visitWord: Visit, visitRun: Visit): void =>
  visitPieces(text, (piece, isRun, at) => {
    const start = offset + at
    if (isRun) visitRun(foldRun(piece), start, start + piece.length)
    else if (PLAIN_WORD.test(piece)) visitWord(piece, start, start + piece.length)
    else if (CAPITALISED.test(piece)) visitWord(piece.toLowerCase(), start, start + piece.length)
    else visitIdentifier(piece, start, visitWord)
  })

/** A word or run that is not plain can only match one that has a character of `MAY_FOLD`. */
const clueOf = (words: ReadonlyArray<string>, runs: ReadonlyArray<string>): RegExp => {
  const spellings = words.filter((word) => PLAIN_WORD.test(word)).map((word) => Array.from(word).join("_*"))
  return new RegExp([...spellings, ...runs.filter((run) => PLAIN_RUN.test(run)), MAY_FOLD.source].join("|"), "gi")
}

/** Undefined when nothing typed can be searched for. */
export const parseSearch = (typed: string): Search | undefined => {
  const words = new Set<string>()
  const runs = new Set<string>()
  visitPieces(typed.replace(/\p{Default_Ignorable_Code_Point}/gu, ""), (piece, isRun) => {
    if (isRun) runs.add(foldRun(piece))
    else words.add(foldWord(piece))
  })
  words.delete("")
  if (words.size + runs.size === 0) return undefined
  return { words: [...words], runs: [...runs], clue: clueOf([...words], [...runs]) }
}

/** FNV-1a. A token is its upper 31 bits. */
const EMPTY_HASH = 0x811c9dc5 | 0
const hashWith = (hash: number, unit: number): number => Math.imul(hash ^ unit, 0x01000193)

const tokenOf = (text: string): number => {
  let hash = EMPTY_HASH
  for (let at = 0; at < text.length; at++) hash = hashWith(hash, text.charCodeAt(at))
  return hash >>> 1
}

/** The tokens to index a text under, repeats included: its words, and each character and pair of them in its runs. */
export const visitTokens = (text: string, visit: (token: number) => void): void =>
  scan(
    text,
    0,
    (word) => visit(tokenOf(word)),
    (run) => {
      for (let at = 0, before = 0; at < run.length; at++) {
        const unit = run.charCodeAt(at)
        if (at > 0) visit(hashWith(before, unit) >>> 1)
        visit((before = hashWith(EMPTY_HASH, unit)) >>> 1)
      }
    },
  )

/** The tokens that every matching text has. */
export const searchTokens = ({ words, runs }: Search): ReadonlyArray<number> => {
  const pairsOf = (run: string): ReadonlyArray<string> =>
    Array.from({ length: Math.max(1, run.length - 1) }, (_, at) => run.slice(at, at + 2))
  return [...new Set([...words, ...runs.flatMap(pairsOf)].map(tokenOf))]
}

const merged = (ranges: ReadonlyArray<Range>): ReadonlyArray<Range> => {
  const result: Array<[number, number]> = []
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1)
    if (last !== undefined && start <= last[1]) last[1] = Math.max(last[1], end)
    else result.push([start, end])
  }
  return result
}

/** Once every word is found, it looks no further than a snippet's length beyond the first match. */
const locate = (
  text: string,
  search: Search,
  firstClue: number,
): { readonly ranges: ReadonlyArray<Range>; readonly all: boolean } => {
  const ranges: Array<Range> = []
  const missing = new Set([...search.words, ...search.runs])
  const inWord: Visit = (word, start, end) => {
    if (!search.words.includes(word)) return
    missing.delete(word)
    ranges.push([start, end])
  }
  const inRun: Visit = (run, start, end) => {
    for (const wanted of search.runs) {
      for (let at = run.indexOf(wanted); at >= 0; at = run.indexOf(wanted, at + wanted.length)) {
        missing.delete(wanted)
        // Offsets do not carry over where folding changed the length, as it does for half-width kana.
        ranges.push(run.length === end - start ? [start + at, start + at + wanted.length] : [start, end])
      }
    }
  }
  let place: number | undefined = firstClue
  let reach: number | undefined
  while (place !== undefined) {
    const [start, end] = pieceAround(text, place)
    scan(text.slice(start, end), start, inWord, inRun)
    const lastShown = Math.min((ranges[0]?.[0] ?? 0) + SNIPPET_LENGTH, text.length - 1)
    if (missing.size === 0) reach ??= pieceAround(text, lastShown)[1]
    search.clue.lastIndex = end
    place = search.clue.exec(text.slice(0, reach))?.index
  }
  return { ranges: merged(ranges), all: missing.size === 0 }
}

/** One line around the first match, or undefined when the text does not match. */
export const snippetOf = (text: string, search: Search): Snippet | undefined => {
  const firstClue = text.search(search.clue)
  if (firstClue < 0) return undefined
  const { ranges, all } = locate(text, search, firstClue)
  const [first] = ranges
  if (!all || first === undefined) return undefined
  const from = characterStart(text, Math.max(0, first[0] - SNIPPET_LEAD))
  const to = characterStart(text, Math.min(text.length, from + SNIPPET_LENGTH))
  const plain = (start: number, end: number): string => text.slice(start, end).replace(/[\s\p{Cc}]+/gu, " ")

  let line = from > 0 ? "…" : ""
  let copied = from
  const matches = ranges
    .filter(([start]) => start < to)
    .map(([start, end]): Range => {
      line = (line + plain(copied, start)).trimStart()
      const offset = line.length
      line += text.slice(start, (copied = Math.min(end, to)))
      return [offset, line.length]
    })
  return { text: `${line}${plain(copied, to).trimEnd()}${to < text.length ? "…" : ""}`, matches }
}
