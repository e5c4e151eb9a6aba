/** No language stacks more, and normalising takes time by the square of their number. */
const SURPLUS_MARKS = /([\p{M}ﾞﾟ]{30})[\p{M}ﾞﾟ]+/gu

/** Gives full-width and other variant characters their plain form. */
export const foldWidth = (text: string): string =>
  (text.length > 30 ? text.replace(SURPLUS_MARKS, "$1") : text).normalize("NFKC")

/** Folds what keyboards and clipboards add to a name: full-width forms, invisible characters, case, outer spaces. */
export const foldTyped = (typed: string): string =>
  foldWidth(typed)
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .trim()
    .toLowerCase()

/** At most `limit` characters, the last being an ellipsis when something was cut. */
export const clip = (text: string, limit: number): string => {
  if (text.length <= limit) return text
  const characters = Array.from(text.slice(0, limit * 2 + 1))
  return characters.length <= limit ? text : `${characters.slice(0, limit - 1).join("")}…`
}

/** One short line that stands for a longer text in a list. */
export const oneLine = (text: string, limit: number): string => clip(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), limit)

/** Spells out the characters that could make a command look like another. */
export const unmistakable = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)

export const unmistakablePath = (path: string): string => unmistakable(path).replaceAll("\n", "\\n")

/** Wraps code in a fence that nothing inside it can close. */
export const fenced = (code: string, language = ""): string => {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = "`".repeat(longest + 1)
  return `${fence}${language}\n${code}\n${fence}`
}

/** Joins the lines that apply. */
export const lines = (...all: ReadonlyArray<string | false | null | undefined>): string =>
  all.filter((line) => typeof line === "string").join("\n")
