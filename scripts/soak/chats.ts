/** People in Feishu, who write, start threads and take them from each other, over a bad connection. */
import { setTimeout as sleep } from "node:timers/promises"
import { eventually } from "../../test/support/eventually.ts"
import type { Feishu } from "../../test/support/feishu.ts"
import type { Chat } from "../../test/support/feishuChat.ts"
import { SAYS } from "./history.ts"
import { type Dice, now, PATIENCE, type Run } from "./Run.ts"

const MISHAPS = ["event delayed", "event repeated", "ack dropped"] as const

/** How long Feishu waits for an ack. */
const ACK_MILLIS = 3000

/** The threads that are fought over: few, so that writers meet. */
export const recentHandles = (run: Run) => [...new Set(run.history.claims.map(({ handle }) => handle))].slice(-4)

/** Mistreats the bot's calls to Feishu, and notes the replies that get through. */
export function troubleReplies(run: Run, feishu: Feishu) {
  const dice = run.dice("Feishu's API")
  const sometimes = (fault: string) => () => dice.strikes(0.08) && (run.count(`Feishu ${fault}`), true)
  for (const endpoint of ["send", "patch"] as const) {
    const always = { endpoint, times: Infinity }
    feishu.inject({ ...always, when: sometimes("reply refused"), status: 503 })
    feishu.inject({ ...always, when: sometimes("reply's ack dropped"), loseResponse: true })
    feishu.inject({
      ...always,
      when: sometimes("reply delayed"),
      get stallUntil() {
        return sleep(700)
      },
    })
  }
  const { replies } = run.history
  const noting = setInterval(() => {
    for (const { chatId, text } of feishu.replies.slice(replies.length)) {
      replies.push({ at: now(), surface: `feishu:${chatId}`, text })
    }
  }, 10)
  run.atEnd(() => clearInterval(noting))
}

/** One chat. It waits for the outcome of each message, so that every reply has a known cause. */
export function chatter(run: Run, feishu: Feishu, chat: Chat) {
  const { surface } = chat
  const { messages, claims, commands, modelCalls, replies } = run.history
  const network = run.dice(`network of ${surface}`)

  const untilAcked = (event: object) =>
    eventually(async () => {
      const ack = await Promise.race([feishu.socket.deliver(event), sleep(ACK_MILLIS)])
      if (ack?.status !== 200) throw new Error(`The host never acknowledged an event of ${surface}`)
      run.handedOver()
      return ack.body
    }, PATIENCE)

  /** Feishu sends an event again until it has an ack, and sometimes after that. */
  async function deliver(event: object) {
    const mishap = network.strikes(0.5) ? network.pick(MISHAPS) : undefined
    const delay = 100 + network.upTo(500)
    if (mishap === "ack dropped") await untilAcked(event)
    if (mishap !== undefined && mishap !== "event repeated") await sleep(delay)
    const body = await untilAcked(event)
    const count = () => run.count(`Feishu ${mishap}`)
    if (mishap === "event repeated")
      run.fork(
        surface,
        sleep(10 * delay, event)
          .then(untilAcked)
          .then(count),
      )
    else if (mishap !== undefined) count()
    return body
  }

  const heard = (pattern: RegExp, since: number) =>
    replies.findLast((reply) => reply.at >= since && reply.surface === surface && pattern.test(reply.text))

  const waitFor = (what: string, check: () => unknown) =>
    eventually(() => Boolean(check()), PATIENCE).catch(() => run.troubles.push(`${surface} waited in vain for ${what}`))

  /** A chat's messages are dealt with in order, so the reply to an unknown command follows all earlier refusals. */
  async function catchUp() {
    const mark = run.unique("mark").replace(/\d/g, (digit) => "abcdefghij"[Number(digit)])
    await deliver(chat.compose(`/${mark}`))
    await waitFor(mark, () => heard(new RegExp(mark), 0))
  }

  async function claim(event: object) {
    const began = now()
    commands.push({ surface, began })
    if ((await deliver(event)).includes("no longer works")) return false
    await waitFor("a thread", () => heard(SAYS.claimed, began) ?? heard(SAYS.notRun, began))
    if (!heard(SAYS.claimed, began)) await catchUp()
    const handle = SAYS.claimed.exec(heard(SAYS.claimed, began)?.text ?? "")?.[1]
    if (handle !== undefined) claims.push({ surface, handle, began, ended: now(), confirmed: true })
    return handle !== undefined
  }

  const takeOver = (dice: Dice) => claim(chat.compose(`/takeover ${dice.pick(recentHandles(run))}`))

  function clickTakeOver(dice: Dice) {
    const card = chat.replies.findLast(({ buttons }) => buttons[0]?.label.startsWith("Take over"))
    if (card === undefined) return takeOver(dice)
    const click = feishu.clickEvent(chat.user, card, card.buttons[0])
    return claim({ ...click, event: { ...click.event, token: run.unique("click") } })
  }

  /** Gives whether the chat still has the right to write. `overtake` runs while the message is on its way. */
  async function write(overtake?: () => Promise<unknown>) {
    const [text, began] = [run.unique("msg"), now()]
    const event = chat.compose(text)
    await overtake?.()
    const sent = now()
    await deliver(event)
    if (overtake) run.count("Feishu event overtaken")
    const arrivedAt = () => modelCalls.find(({ texts }) => texts.includes(text))?.at ?? Infinity
    await waitFor(text, () => heard(SAYS.turnEnded, arrivedAt()) ?? heard(SAYS.notRun, sent))
    if (heard(SAYS.notRun, sent)) await catchUp()
    messages.push({ text, surface, began, ended: now(), overtaken: overtake !== undefined })
    return !heard(/now belongs to/, sent)
  }

  async function step(dice: Dice) {
    if (dice.chance(0.03)) return claim(chat.compose("/new"))
    if (dice.chance(0.12)) return takeOver(dice)
    if (await write(dice.strikes(0.06) ? () => takeOver(dice) : undefined)) return
    return dice.chance(0.5) ? clickTakeOver(dice) : takeOver(dice)
  }

  return { begin: () => claim(chat.compose("/new")), write, storm: () => run.every(300, surface, step) }
}
