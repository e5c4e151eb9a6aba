import * as Cause from "effect/Cause"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Tracer from "effect/Tracer"

/** A statement's text has placeholders where its values go. */
const KEPT_ATTRIBUTES =
  /^(http\.(route|request\.method|response\.status_code)|db\.(system\.name|query\.text)|ally\..*)$/

/** An error's message, fields and cause may all quote someone's text, so only its name is left. */
const nameAlone = (cause: Cause.Cause<unknown>): Cause.Cause<unknown> => {
  if (Cause.isInterruptedOnly(cause)) return cause
  const error = Cause.squash(cause)
  const name = error instanceof Error ? error.name : "Error"
  return Cause.fail(Object.assign(new Error(name), { name, stack: "" }))
}

const discreet = (span: Tracer.Span): Tracer.Span => {
  const [attribute, end] = [span.attribute.bind(span), span.end.bind(span)]
  return Object.assign(span, {
    attribute: (key: string, value: unknown) => {
      if (KEPT_ATTRIBUTES.test(key)) attribute(key, value)
      if (key === "http.route") Object.assign(span, { name: `${span.name} ${value}` })
    },
    end: (time: bigint, exit: Exit.Exit<unknown, unknown>) => end(time, Exit.mapErrorCause(exit, nameAlone)),
  })
}

/** Exports the spans of requests, without what they could quote. Polls go to `silent`, or they would drown the rest. */
export const discreetTracer = (exporting: Tracer.Tracer, silent: Tracer.Tracer): Tracer.Tracer => {
  const exported = new WeakSet<Tracer.AnySpan>()
  return Tracer.make({
    context: exporting.context,
    span: (...args) => {
      const [, parent, , , , kind] = args
      if (kind !== "server" && !Option.exists(parent, (span) => exported.has(span))) return silent.span(...args)
      const span = discreet(exporting.span(...args))
      exported.add(span)
      return span
    },
  })
}
