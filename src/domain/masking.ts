/**
 * Replaces secrets with a marker and keeps the rest of the text. It is best effort: a secret with neither a known shape
 * nor a label stays.
 *
 * Time is linear in the text: each pattern starts at a fixed word, and whatever it may scan and then give up is bounded.
 */
import type { Range } from "./search.ts"
import { vendorKeysIn } from "./vendorKeys.ts"

export const MASK = "[masked]"

/** In each of these, the last group is the secret and ends the match. */
const IN_CONTEXT = [
  // A block that was cut short has no END line, so the body is told by its own shape.
  /-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]){0,80}((?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}(?:\s|\\[nr]){1,80}){0,4}[A-Za-z\d+/=]{16,}(?:(?:[\s>"'+,]|\\[nr]){1,80}(?:[A-Za-z\d+/=]{16,}|[A-Za-z\d+/=]{1,15}(?=(?:[\s>"'+,]|\\[nr]){0,80}(?:-----END|=))))*)/g,
  /:\/\/[^\s:/?#"'<>]{0,128}:(?!\d{1,5}[/?#,，])([^\s/"'<>]{1,256})(?=@[\w[])/g,
  /(?:Bearer|bearer|Authorization["']?: ?["']?(?:Basic|[Tt]oken)) ((?=[\w.~+/-]{0,64}?(?:[\d=]|[a-z][A-Z]))[\w.~+/-]{12,}=*)/g,
  /(?:\/open-apis\/bot\/v2\/hook\/|hooks\.slack\.com\/services\/|\/webhook\/send\?key=)([\w/-]{20,})/g,
]

const ENGLISH_LABEL = String.raw`pass(?:word|wd|phrase)|[_.](?:pass|pwd)|secret|token|(?:api|access|secret|private|encrypt|encryption|signing|account|app)[_ -]?key`
const CHINESE_LABEL = "密码|密碼|口令|令牌|密钥|密鑰|秘钥|私钥"
const SIGN = String.raw`(?::=|=>|[:=：＝]|[是为為][:：]?|(?:改|设|设置)[成为][:：]?|is(?=[ :]):?)`
const GAP = String.raw`[ \t\u3000]{0,16}`
const LABEL = new RegExp(
  String.raw`(?:${ENGLISH_LABEL}|(${CHINESE_LABEL}))(?:\\?["']|\*\*|\x60)?\]?${GAP}(${SIGN})(?:\*\*(?= ))?${GAP}|--(?:password|token|secret|api-key) `,
  "gi",
)
const QUOTED =
  /(?<=")(?:[^"\\\n]|\\[^\n]){1,4096}?(?=")|(?<=')[^'\n]{1,4096}(?=')|(?<=`)[^`\n]{1,4096}(?=`)|(?<=[“‘「])[^“‘「”’」\n]{1,4096}(?=[”’」])/y
const ESCAPED_QUOTED = /[^"\\\n]{1,4096}(?=\\")/y
/** Printable ASCII or its full-width forms, up to a quote or to the next field of a query or connection string. */
const BARE = /(?:(?![&;,][\w-]{1,32}=|\\[nr"])[!#-&(-_a-~０-９Ａ-Ｚａ-ｚ＠＃＿])+/y

const PLACEHOLDER =
  /^(?:\$\{|\$\(|\$[A-Za-z_]+$|\$\d$|\{\{|\{\w*\}$|<[^>]*>?$|%\w+%?$|\[masked|(?:\*+|x+|\.+|-+)$|your[_ -])/i
const KEYWORD = /^(?:true|false|null|none|nil|undefined|string|password|token|secret|required|optional|yield\*)$/i
const CODE =
  /^(?:[=>([{/]|\.{1,2}\/|~\/|https?:|[!&*]*[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*)*(?:[(<[]|!\()|[A-Za-z_$]+\d?(?:(?:[?!]?\.|::|->)[A-Za-z_$]+\d?)+!?$)/
const NAME = /^[&*]?[A-Za-z_-]+(?:(?<=[Ii]nt|^[iu]|[Bb]ytes|[Bb]ase|[Ss]ha)(?:8|16|32|64|128|256)[A-Za-z]*)?\??$/
const ENVIRONMENT_NAME = /(?:^|\s)[A-Z][A-Z\d_]*=$/
/** After a word, these show that it describes the password, as in `密码是bcrypt加密的`. */
const DESCRIBES = /^ ?(?:的|加密|哈希|格式|类型|编码|字段|生成|算法)/
const NAMES_A_SECRET = /pass|pwd|secret|token|key/i

const stickyMatch = (pattern: RegExp, text: string, at: number): string => {
  pattern.lastIndex = at
  return pattern.exec(text)?.[0] ?? ""
}

/** Generated secrets change case far more often than names do. */
const looksRandom = (value: string): boolean =>
  value.length >= 16 && (value.match(/[a-z][A-Z]/g)?.length ?? 0) * 6 >= value.length

/** The value after a label, unless it is prose, code or a placeholder. */
const valueAfter = (text: string, label: RegExpExecArray): { readonly value: Range; readonly secret: boolean } => {
  const at = label.index + label[0].length
  const inChinese = label[1] !== undefined
  const escaped = text.startsWith('\\"', at)
  const opening = escaped ? 2 : Number(/["'`“‘「]/.test(text.charAt(at)))
  const quoted = opening === 0 ? "" : stickyMatch(escaped ? ESCAPED_QUOTED : QUOTED, text, at + opening)
  const start = at + opening
  if (quoted !== "") {
    const isProse = /^[\s,;)]|^\+\s|^\p{sc=Han}/u.test(quoted) || (/\s/.test(quoted) && NAMES_A_SECRET.test(quoted))
    const secret = quoted.length >= 4 && !isProse && !PLACEHOLDER.test(quoted) && !KEYWORD.test(quoted)
    // Prose may hold a label of its own, so it is not skipped.
    return { value: [start, secret ? start + quoted.length : start], secret }
  }

  const bare = stickyMatch(BARE, text, start)
  let length = bare.length
  while (length > 0 && ".,;:)]}".includes(bare.charAt(length - 1))) length--
  const value = bare.slice(0, length)
  // After these a plain word is the value itself. Elsewhere it is a variable, a type or the rest of a sentence.
  const takesWords = inChinese
    ? /[码碼令]$/.test(label[1] ?? "") && !DESCRIBES.test(text.slice(start + bare.length, start + bare.length + 4))
    : ENVIRONMENT_NAME.test(text.slice(Math.max(0, at - 64), at)) && !/^[A-Z_]+$/.test(value)
  const secret =
    length >= 4 &&
    !PLACEHOLDER.test(bare) &&
    !KEYWORD.test(value) &&
    !CODE.test(value.slice(0, 256)) &&
    (takesWords || looksRandom(value) || !NAME.test(value.slice(0, 256)))
  return { value: [start, start + length], secret }
}

const secretsIn = (text: string): ReadonlyArray<Range> => {
  const found = [...vendorKeysIn(text)]
  for (const pattern of IN_CONTEXT) {
    for (const { 0: whole, 1: secret = "", index } of text.matchAll(pattern)) {
      if (!PLACEHOLDER.test(secret)) found.push([index + whole.length - secret.length, index + whole.length])
    }
  }
  let read = 0
  for (const label of text.matchAll(LABEL)) {
    if (label.index + label[0].length < read) continue
    const { value, secret } = valueAfter(text, label)
    if (secret) found.push(value)
    read = value[1]
  }
  return found
}

export const mask = (text: string): string => {
  let masked = ""
  let copied = 0
  for (const [start, end] of secretsIn(text).toSorted((a, b) => a[0] - b[0])) {
    if (start >= copied) masked += text.slice(copied, start) + MASK
    copied = Math.max(copied, end)
  }
  return masked + text.slice(copied)
}
