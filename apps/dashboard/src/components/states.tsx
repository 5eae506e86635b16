import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { ApiError } from '../api.js';

/** The server's messages put commands in backticks. */
export const Prose = ({ text }: { text: string }) =>
  text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part));

export function Notice({ tone = 'info', children }: { tone?: 'info' | 'warning' | 'error'; children: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role={tone === 'error' ? 'alert' : undefined}>
      {children}
    </div>
  );
}

export const Refusal = ({ error }: { error: Error | null }) =>
  error && (
    <Notice tone="error">
      <Prose text={error.message} />
    </Notice>
  );

/** `isPage` says that it stands in place of a whole page. */
export function Empty({ title, isPage, children }: { title: string; isPage?: boolean; children?: ReactNode }) {
  return (
    <div className="empty">
      {isPage && <title>{`${title} · radioprint`}</title>}
      {isPage ? <h1>{title}</h1> : <strong>{title}</strong>}
      {children && <div>{children}</div>}
    </div>
  );
}

export function Failure({ error, retry, isPage }: { error: Error; retry: () => unknown; isPage?: boolean }) {
  const status = error instanceof ApiError ? error.status : 500;
  const title = status === 404 ? 'Not found' : status === 400 ? 'This cannot be shown' : 'Something went wrong';
  return (
    <div role="alert">
      <Empty title={title} isPage={isPage}>
        <p>
          <Prose text={error.message} />
        </p>
        {status !== 400 && status !== 404 && <button onClick={retry}>Try again</button>}
      </Empty>
    </div>
  );
}

export const Loading = ({ text = 'Loading…' }: { text?: string }) => (
  <div className="loading" role="status" aria-busy>
    {text}
  </div>
);

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  waiting?: string;
  isPage?: boolean;
  children: (data: Data) => ReactNode;
}

/** Shows what a query gave, or that it is loading, or why it failed. */
export function Loaded<Data>({ query, waiting, isPage, children }: LoadedProps<Data>) {
  const { data, error, isPlaceholderData, refetch } = query;
  if (data === undefined) {
    return error ? <Failure error={error} retry={refetch} isPage={isPage} /> : <Loading text={waiting} />;
  }
  return (
    <div className="loaded" aria-busy={isPlaceholderData}>
      {error && (
        <Notice tone="warning">
          This may be out of date. <Prose text={error.message} />
        </Notice>
      )}
      {children(data)}
    </div>
  );
}
