import { useId, type ReactNode } from 'react';
import { Link } from 'react-router';

interface HeadingProps {
  title: string;
  /** The pages above this one. */
  trail?: [name: string, path: string][];
  badges?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function PageHeading({ title, trail, badges, actions, children }: HeadingProps) {
  return (
    <div className="page-heading">
      <title>{`${title} · radioprint`}</title>
      <div>
        {trail && (
          <nav aria-label="Breadcrumb" className="trail">
            {trail.map(([name, path]) => (
              <Link key={path} to={path}>
                {name}
              </Link>
            ))}
          </nav>
        )}
        <div className="row">
          <h1>{title}</h1>
          {badges}
        </div>
        {children && <p className="faint">{children}</p>}
      </div>
      <div className="row">{actions}</div>
    </div>
  );
}

export function Card(props: { title: string; hint?: ReactNode; actions?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="card-heading">
        <div>
          <h2 id={id}>{props.title}</h2>
          {props.hint && <p className="faint">{props.hint}</p>}
        </div>
        {props.actions && <div className="row">{props.actions}</div>}
      </div>
      {props.children}
    </section>
  );
}

/** A wide table scrolls by itself, by keyboard too. */
export const Table = ({ name, children }: { name: string; children: ReactNode }) => (
  <div className="scroller" role="group" aria-label={name} tabIndex={0}>
    <table aria-label={name}>{children}</table>
  </div>
);

/** A column of numbers is given as `[name]`. */
export const Headings = ({ names }: { names: (string | [string])[] }) => (
  <thead>
    <tr>
      {names.map((name, i) => (
        <th key={i} scope="col" className={Array.isArray(name) ? 'number' : undefined}>
          {name}
        </th>
      ))}
    </tr>
  </thead>
);

/** `tiles` are for a few numbers, and `list` for text. */
export const Facts = ({ look, facts }: { look: 'tiles' | 'list'; facts: [name: string, value: ReactNode][] }) => (
  <dl className={look}>
    {facts.map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{value}</dd>
      </div>
    ))}
  </dl>
);

const TONES = new Map([
  ['running', 'info'],
  ['finished', 'good'],
  ['succeeded', 'good'],
  ['finished with failures', 'warning'],
  ['diverged', 'warning'],
  ['failed', 'error'],
  ['crashed', 'error'],
]);

export const Badge = ({ children }: { children: string }) => (
  <span className={`badge ${TONES.get(children) ?? ''}`}>{children}</span>
);

export const Notes = ({ notes }: { notes: string[] }) => <p className="notes">{notes.join(' ')}</p>;
