import { type Preference, preference } from "./preference.ts"

export type Language = "en" | "zh"

export const language: Preference<Language> = preference(
  "language",
  ["en", "zh"],
  navigator.language.startsWith("zh") ? "zh" : "en",
  (chosen) => (document.documentElement.lang = chosen === "zh" ? "zh-CN" : "en"),
)

/** A screen's words, kept beside it. The compiler holds Chinese to the same entries as English. */
export const wordsHook =
  <Words>(catalogue: { readonly en: Words; readonly zh: NoInfer<Words> }): (() => Words) =>
  () =>
    catalogue[language.use()]
