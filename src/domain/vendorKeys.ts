/** Keys that are known by their shape alone. */
import { creator as github } from "@secretlint/secretlint-rule-github"
import { creator as npm } from "@secretlint/secretlint-rule-npm"
import { creator as sendgrid } from "@secretlint/secretlint-rule-sendgrid"
import type { Range } from "./search.ts"

/** As much of a secretlint rule as these use. Its own runner is asynchronous, and made for files. */
interface Rule {
  create(
    context: {
      createTranslator(messages: never): unknown
      report(finding: { readonly range: ReadonlyArray<number> }): void
    },
    options: object,
  ): { file?(source: { readonly content: string }): unknown }
}

const RULES: ReadonlyArray<Rule> = [github, npm, sendgrid]

/** Where secretlint has no rule for Node 20, misses some keys, or reports more than the key. */
const SHAPES = [
  // OpenAI's prefix, which Anthropic, DeepSeek, Moonshot and most gateways share. The long run tells it from a slug.
  /sk-(?:(?:proj|svcacct|admin|ant)-[\w-]{32,}|(?=[\w-]{0,80}?[A-Za-z\d]{16})[\w-]{20,})/,
  /(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Za-z\d])/,
  /(?:xox[abeoprs]|xapp)-\d[A-Za-z\d-]{10,}/,
  // A JWT. Starting inside a run of its own alphabet would scan that run again and again.
  /(?<![_-])eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*/,
  /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{30,}/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d]{24,}/,
  /glpat-[\w-]{20,}|hf_[A-Za-z\d]{34,}|pypi-AgE[\w-]{50,}/,
  /shp(?:at|ca|pa|ss)_[A-Za-z\d]{32,}|lin_api_\w{32,}|ops_ey[A-Za-z\d+/=]{100,}/,
  // Alibaba Cloud, Tencent Cloud and Feishu.
  /LTAI[A-Za-z\d]{12,20}(?![A-Za-z\d])|AKID[A-Za-z\d]{32}|t-g\d{3}[\w.]{30,}/,
]
const SHAPE = new RegExp(`(?<![A-Za-z\\d])(?:${SHAPES.map(({ source }) => source).join("|")})`, "g")

/** Rules see only long runs of ASCII, which is quick, and finds a key that touches Chinese or an escaped line end. */
const CANDIDATE = /(?:\\[nrt]|(?<![\w.+/=-]))([\w.+/=-]{16,})/g

export const vendorKeysIn = (text: string): ReadonlyArray<Range> => {
  const candidates = [...text.matchAll(CANDIDATE)]
  if (candidates.length === 0) return []
  const found: Array<Range> = []
  let offset = 0
  const report = ({ range: [start = 0, end = 0] }: { readonly range: ReadonlyArray<number> }): void => {
    found.push([offset + start, offset + end])
  }
  const scanners = RULES.map((rule) => rule.create({ report, createTranslator: () => () => undefined }, {}))
  for (const { 0: whole, 1: content = "", index } of candidates) {
    offset = index + whole.length - content.length
    for (const key of content.matchAll(SHAPE)) report({ range: [key.index, key.index + key[0].length] })
    for (const scanner of scanners) scanner.file?.({ content })
  }
  return found
}
