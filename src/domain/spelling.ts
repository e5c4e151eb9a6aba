const LONGEST_WORD = 100

const letterPairs = (word: string): ReadonlyArray<string> => {
  const padded = ` ${word.toLowerCase().replace(/^-+/, "")} `
  return Array.from(padded.slice(1), (letter, index) => padded[index] + letter)
}

/** The known word that shares most letter pairs with `typed`, if it shares enough to be a typo. */
export const likelyMeant = <Word extends string>(typed: string, known: ReadonlyArray<Word>): Word | undefined => {
  const pairs = letterPairs(typed.slice(0, LONGEST_WORD))
  const likeness = (word: string) =>
    letterPairs(word).filter((pair) => pairs.includes(pair)).length / Math.max(pairs.length, letterPairs(word).length)
  const best = known.toSorted((a, b) => likeness(b) - likeness(a))[0]
  return best !== undefined && likeness(best) >= 0.4 ? best : undefined
}
