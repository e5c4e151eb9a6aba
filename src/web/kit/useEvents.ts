import { useEffect, useEffectEvent, useState, useSyncExternalStore } from "react"

const onVisibilityChange = (listener: () => void) => {
  document.addEventListener("visibilitychange", listener)
  return () => document.removeEventListener("visibilitychange", listener)
}

const RETRY_MILLIS = 2000

/**
 * Listens to server-sent events, and says whether the stream is down. `url` is asked again for each connection. Besides
 * the server's own events, `on` may hold `open` and `error`. A hidden tab lets go, since a browser has only six
 * connections to a server.
 */
export const useEvents = (
  key: string | undefined,
  url: () => string,
  on: Readonly<Record<string, (data: string) => void>>,
): { readonly offline: boolean } => {
  const visible = useSyncExternalStore(onVisibilityChange, () => !document.hidden)
  const [offline, setOffline] = useState(false)
  const [attempt, setAttempt] = useState(0)
  const hear = useEffectEvent((event: MessageEvent<string>) => on[event.type]?.(event.data))
  const connect = useEffectEvent(() => {
    const source = new EventSource(url())
    for (const name of Object.keys(on)) source.addEventListener(name, hear)
    return source
  })

  useEffect(() => {
    if (key === undefined || !visible) return
    const source = connect()
    let retry: ReturnType<typeof setTimeout> | undefined
    source.addEventListener("open", () => setOffline(false))
    // The browser's own retry would keep an old cursor, and gives up after one refusal.
    source.addEventListener("error", () => {
      source.close()
      setOffline(true)
      retry = setTimeout(() => setAttempt((count) => count + 1), RETRY_MILLIS)
    })
    return () => (source.close(), clearTimeout(retry))
  }, [key, visible, attempt])

  return { offline: offline && key !== undefined }
}
