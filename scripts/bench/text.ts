/** Seeded text with a large vocabulary, half of it Chinese. `BENCH_SEED` chooses another. */
export interface TextSource {
  readonly random: () => number
  /** The word of this rank, where low ranks are common. Even ranks are English and odd ones Chinese. */
  readonly word: (rank: number) => string
  readonly text: (bytes: number) => string
}

export const VOCABULARY = 60_000

export function textSource(seed: number = Number(process.env.BENCH_SEED ?? 1)): TextSource {
  let state = seed * 2654435761 + 1
  const random = (): number => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32
  const letters = (count: number, first: number, range: number): string =>
    String.fromCharCode(...Array.from({ length: count }, () => first + Math.floor(random() * range)))
  const words = Array.from({ length: VOCABULARY }, (_, rank) =>
    rank % 2 === 0
      ? letters(3 + Math.floor(random() * 7), 97, 26)
      : letters(2 + Math.floor(random() * 2), 0x4e00, 3500),
  )
  const word = (rank: number): string => words[rank] ?? ""

  const text = (bytes: number): string => {
    let result = ""
    for (let size = 0; size < bytes;) {
      const chinese = random() < 0.5
      // Log-uniform ranks give the word frequencies of real prose.
      const pick = (): string => word(2 * Math.floor((VOCABULARY / 2) ** random() - 1) + Number(chinese))
      const picked = Array.from({ length: 4 + Math.floor(random() * 8) }, pick)
      const sentence = chinese ? `${picked.join("")}。` : `${picked.join(" ")}. `
      result += sentence
      size += Buffer.byteLength(sentence)
    }
    return result
  }
  return { random, word, text }
}

/** From one line to 60 KB. Most are short, and the mean is about 1 KB. */
export function mixedTexts(count: number): Array<string> {
  const { random, text } = textSource()
  return Array.from({ length: count }, () => text(random() < 0.02 ? 4000 * 15 ** random() : 20 * 125 ** random()))
}
