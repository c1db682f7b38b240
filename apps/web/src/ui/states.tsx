import { toPolysealError } from "@polyseal/client";
import { CloudOff, LoaderCircle, type LucideIcon, RotateCw, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" aria-hidden />;
}

export function Loading({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="state" role="status">
      <Spinner />
      <p>{children}</p>
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="state">
      <span className="emblem">
        <Icon aria-hidden />
      </span>
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  );
}

export function Failed({ title, error, retry }: { title: string; error: unknown; retry: () => unknown }): ReactNode {
  const { kind, message } = toPolysealError(error);
  const action = (
    <button type="button" className="button" onClick={() => retry()}>
      <RotateCw aria-hidden /> Try again
    </button>
  );
  return (
    <div role="alert">
      <Empty icon={kind === "unreachable" ? CloudOff : TriangleAlert} title={title} action={action}>
        {message}
      </Empty>
    </div>
  );
}

export function Callout({ tone, children }: { tone: "warning" | "danger"; children: ReactNode }): ReactNode {
  return (
    <div className={`callout ${tone}`} role={tone === "danger" ? "alert" : undefined}>
      <TriangleAlert aria-hidden />
      <div>{children}</div>
    </div>
  );
}

/** For what only an expert needs. */
export function TechnicalDetails({ facts }: { facts: Record<string, string> }): ReactNode {
  return (
    <details className="technical">
      <summary>Technical details</summary>
      <dl>
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <code>{value}</code>
            </dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

/** In groups, for reading aloud. */
export function Fingerprint({ value }: { value: string }): ReactNode {
  return <code>{value.replace(/.{8}/g, "$& ")}</code>;
}
