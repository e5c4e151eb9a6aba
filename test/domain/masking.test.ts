import { createHash, generateKeyPairSync, randomUUID } from "node:crypto"
import { describe, expect, test } from "vitest"
import { MASK, mask } from "../../src/domain/masking.ts"

const noise = (length: number) =>
  `7${createHash("shake256", { outputLength: length * 2 })
    .update(String(length))
    .digest("base64")
    .replace(/[^A-Za-z\d]/g, "")}`.slice(0, length)
const encoded = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url")

describe.each([
  ["OpenAI", `sk-${noise(48)}`],
  ["OpenAI project", `sk-proj-${noise(74)}_${noise(74)}`],
  ["Anthropic", `sk-ant-api03-${noise(93)}AA`],
  ["GitHub", `ghp_${noise(36)}`],
  ["fine-grained GitHub", `github_pat_${noise(22)}_${noise(59)}`],
  ["AWS", `AKIA${noise(16).toUpperCase()}`],
  ["Slack", ["xoxb", "1".repeat(12), "2".repeat(13), noise(24)].join("-")],
  ["JWT", [encoded({ alg: "HS256" }), encoded({ sub: "reader" }), noise(43)].join(".")],
  ["npm", `npm_${noise(36)}`],
  ["SendGrid", `SG.${noise(22)}.${noise(43)}`],
  ["Shopify", `shpat_${noise(32)}`],
  ["Linear", `lin_api_${noise(40)}`],
  ["1Password", `ops_${btoa(JSON.stringify({ key: noise(90) }))}`],
  ["Google", `AIza${noise(35)}`],
  ["Alibaba Cloud", `LTAI${noise(20)}`],
])("a key: %s", (_, key) => {
  test.each(["§", "use § here.", "密钥是§，请保管", "用§登录", '"line\\n§"', "a=§&b=§"])("is masked in %s", (text) => {
    expect(mask(text.replaceAll("§", key))).toBe(text.replaceAll("§", MASK))
  })
})

describe.each([noise(32), `${noise(6)}!#x`, ["hunter", 2].join(""), "135790"])("labelled value %#", (value) => {
  test.each([
    "密码：§",
    "数据库密码： §，请连接",
    "口令是§。",
    "令牌=§ 然后重试",
    "把密码改成§吧",
    "密码是“§”",
    "FEISHU_APP_SECRET=§\r\nPORT=3000",
    "export DB_PASS='§'",
    '{"api_key": "§", "model": "small"}',
    '"{\\"password\\":\\"§\\"}"',
    "password: §\nuser: reader",
    "**App Secret**: `§`",
    "my password is §.",
    "https://example.com/?access_token=§&page=2",
    "mysql --password § db",
    "postgres://user:§@host/db",
    "redis://:§@host:6379",
  ])("is masked in %j", (text) => {
    const masked = text.replace("§", MASK)
    expect(mask(text.replace("§", value))).toBe(masked)
    expect(mask(masked)).toBe(masked)
  })
})

test.each([
  ["密码：§", "swordfish"],
  ["密码是§，请登录", "swordfish"],
  ["密码是§请登录", "swordfish"],
  ["密码：§", "ａｂｃ１２３"],
  ["DB_PASSWORD=§", "swordfish"],
  ['passphrase = "§"', "four plain words together"],
  ["postgres://user:§@host/db", "p@ss:word"],
  ["Authorization: Bearer §", noise(40)],
  ["https://open.feishu.cn/open-apis/bot/v2/hook/§", randomUUID()],
])("masks the value in %j", (text, value) => {
  expect(mask(text.replace("§", value))).toBe(text.replace("§", MASK))
})

test("masks a private key, also in JSON and when it is cut short", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" })
  const pem = String(privateKey.export({ type: "pkcs8", format: "pem" })).trim()
  const [begin, first, ...rest] = pem.split("\n")
  const masked = [begin, MASK, rest.at(-1)].join("\n")
  expect(mask(`before\n${pem}\nafter`)).toBe(`before\n${masked}\nafter`)
  expect(mask(pem.replaceAll("\n", "\r\n"))).toBe(masked.replaceAll("\n", "\r\n"))
  expect(mask(JSON.stringify(pem))).toBe(JSON.stringify(masked))
  expect(mask(`${begin}\n${first}\nwhy does this fail?`)).toBe(`${begin}\n${MASK}\nwhy does this fail?`)
})

test.each([
  `commit ${createHash("sha1").update("tree").digest("hex")}`,
  `id ${randomUUID()}`,
  "忘记密码的页面怎么改",
  "密码是必填项，令牌是JWT格式，密码是bcrypt加密的",
  "where is the token refreshed?",
  "The token is expired, and the password is stored hashed.",
  "const token = await getToken()",
  "password: string",
  "const secret = yield* askFor(name)",
  "secret: Uint8Array, token: Option<String>, password: Schema.Redacted(Schema.String)",
  "const apiKey = process.env.OPENAI_API_KEY!",
  'api_key = os.environ["API_KEY"]',
  "if (token === undefined || password == other) return",
  "tokens.map(token => token.text)",
  "connect(password=password, token=self.token)",
  'input("password: ") + input("again: ")',
  '{ password: "请输入密码", token: "Enter your token" }',
  "API_KEY=${API_KEY} TOKEN=$TOKEN SECRET=<your secret> PASSWORD=****",
  "max_tokens=4096",
  "task-management-dashboard-component and sk-learn-is-a-python-library",
  "postgres://user:${PASSWORD}@host/db http://localhost:5173/@vite/client git@example.com:a/b.git",
  "Send a Bearer authentication header",
])("keeps %j", (text) => {
  expect(mask(text)).toBe(text)
})

// At this size, a pattern that rescans would run into the test's time limit.
test.each(["a", " ", "sk-", "eyJ-", "token=", 'token="', "密码：“", "://a:", "Bearer ", "SG.a", "token=a.", "\\n"])(
  "gets through a megabyte of %j",
  (unit) => {
    const text = `${unit.repeat(2 ** 20 / unit.length)}\n\n密码：${noise(12)}`
    expect(mask(text).slice(-20)).toContain(`密码：${MASK}`)
  },
)
