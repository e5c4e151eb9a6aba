import { type ReactNode, useSyncExternalStore } from "react"
import { language } from "./words.ts"

const UNITS = [
  ["year", 525_600],
  ["month", 43_200],
  ["day", 1440],
  ["hour", 60],
  ["minute", 1],
] as const

const formats = { en: new Intl.RelativeTimeFormat("en", { style: "narrow" }), zh: new Intl.RelativeTimeFormat("zh") }

const everyTick = (listener: () => void) => {
  const timer = setInterval(listener, 30_000)
  return () => clearInterval(timer)
}

export const Ago = ({ time }: { readonly time: string }): ReactNode => {
  const chosen = language.use()
  const minutes = useSyncExternalStore(everyTick, () => Math.floor((Date.now() - Date.parse(time)) / 60_000))
  const unit = UNITS.find(([, length]) => minutes >= length)
  return (
    <time dateTime={time} title={new Date(time).toLocaleString(chosen)}>
      {unit ? formats[chosen].format(-Math.floor(minutes / unit[1]), unit[0]) : { en: "just now", zh: "刚刚" }[chosen]}
    </time>
  )
}
