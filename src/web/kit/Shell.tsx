/** The frame of both faces: a sidebar, which a phone shows as a menu, and one page beside it. */
import { Languages, type LucideIcon, Monitor, Moon, Sun, WifiOff } from "lucide-react"
import { type ReactNode, useEffect, useRef, useState } from "react"
import { Link, useLocation } from "wouter"
import { OpenMenu } from "./Page.tsx"
import { preference } from "./preference.ts"
import { Sentence } from "./Sentence.tsx"
import { language, wordsHook } from "./words.ts"

const useWords = wordsHook({
  en: {
    skip: "Skip to the page",
    other: "中文",
    theme: { system: "Theme: as the system", light: "Theme: light", dark: "Theme: dark" },
  },
  zh: {
    skip: "跳到正文",
    other: "English",
    theme: { system: "外观：跟随系统", light: "外观：浅色", dark: "外观：深色" },
  },
})

const theme = preference("theme", ["system", "light", "dark"], "system", (chosen) => {
  document.documentElement.style.colorScheme = chosen === "system" ? "" : chosen
})

const themes = {
  system: { Icon: Monitor, next: "light" },
  light: { Icon: Sun, next: "dark" },
  dark: { Icon: Moon, next: "system" },
} as const

const Preferences = (): ReactNode => {
  const [words, look, spoken] = [useWords(), theme.use(), language.use()]
  const { Icon, next } = themes[look]
  return (
    <div className="row">
      <button className="quiet" onClick={() => language.set(spoken === "en" ? "zh" : "en")}>
        <Languages />
        {words.other}
      </button>
      <button className="icon" onClick={() => theme.set(next)} aria-label={words.theme[look]} title={words.theme[look]}>
        <Icon />
      </button>
    </div>
  )
}

const Brand = (): ReactNode => <div className="brand">Ally</div>

/** The frame of a screen that has no sidebar, since nobody has been let in yet. */
export const Entrance = ({ children }: { readonly children: ReactNode }): ReactNode => (
  <main className="door">
    <Brand />
    <div className="stack">{children}</div>
    <Preferences />
  </main>
)

interface ShellProps {
  readonly navigation: ReactNode
  /** What to say while the connection is down. */
  readonly offline: string | false
  readonly children: ReactNode
}

export const Shell = ({ navigation, offline, children }: ShellProps): ReactNode => {
  const words = useWords()
  const [open, setOpen] = useState(false)
  const menu = useRef<HTMLElement>(null)
  useEffect(() => {
    if (!open) return
    const [opener, close] = [document.activeElement, () => setOpen(false)]
    menu.current?.querySelector<HTMLElement>("a, button")?.focus()
    addEventListener("popstate", close)
    return () => {
      removeEventListener("popstate", close)
      if (opener instanceof HTMLElement) opener.focus()
    }
  }, [open])
  return (
    <div className="shell" data-menu={open} onKeyDown={({ key }) => key === "Escape" && setOpen(false)}>
      <button className="skip" onClick={() => document.querySelector("main")?.focus()}>
        {words.skip}
      </button>
      <aside>
        <Brand />
        <nav ref={menu} onClick={({ target }) => target instanceof Element && target.closest("a") && setOpen(false)}>
          {navigation}
        </nav>
        <Preferences />
      </aside>
      <div className="scrim" onClick={() => setOpen(false)} />
      <main tabIndex={-1}>
        {offline && (
          <p className="notice warning banner" role="status">
            <WifiOff />
            <Sentence>{offline}</Sentence>
          </p>
        )}
        <OpenMenu value={() => setOpen(true)}>{children}</OpenMenu>
      </main>
    </div>
  )
}

interface NavLinkProps {
  readonly href: string
  readonly icon: LucideIcon
  /** By default, on `href` and every page below it. */
  readonly current?: boolean
  readonly children: ReactNode
}

export const NavLink = ({ href, icon: Icon, current, children }: NavLinkProps): ReactNode => {
  const [path] = useLocation()
  return (
    <Link href={href} aria-current={(current ?? `${path}/`.startsWith(`${href}/`)) ? "page" : undefined}>
      <Icon />
      <span className="ellipsis">{children}</span>
    </Link>
  )
}
