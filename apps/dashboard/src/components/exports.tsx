import type { Format } from '@radioprint/api';
import { useMutation } from '@tanstack/react-query';
import { useRef } from 'react';
import { request } from '../api.js';
import { Menu } from './controls.js';
import { Refusal } from './states.js';

const FORMATS: Record<Format, string> = { csv: 'CSV', latex: 'LaTeX', markdown: 'Markdown', json: 'JSON' };

/** Offers the whole of a table, not just the page in view. */
export function Exports({ urlOf }: { urlOf: (format: Format) => string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const copy = useMutation({
    async mutationFn(url: string) {
      const text = await (await request(url)).text();
      try {
        await navigator.clipboard.writeText(text);
        return { text, isCopied: true };
      } catch {
        // A page that came over plain HTTP from another machine has no clipboard.
        return { text, isCopied: false };
      }
    },
    onSettled: (result) => result?.isCopied || dialog.current?.showModal(),
  });
  const isCopied = copy.data?.isCopied && copy.variables === urlOf('latex');
  return (
    <>
      <button onClick={() => copy.mutate(urlOf('latex'))} onBlur={() => isCopied && copy.reset()} aria-live="polite">
        {isCopied ? 'Copied as LaTeX' : 'Copy as LaTeX'}
      </button>
      <Menu summary="Download">
        {(Object.keys(FORMATS) as Format[]).map((format) => (
          <a key={format} href={urlOf(format)} download>
            {FORMATS[format]}
          </a>
        ))}
      </Menu>
      <dialog ref={dialog} aria-label="LaTeX">
        <Refusal error={copy.error} />
        {!copy.error && (
          <label>
            The browser keeps its clipboard from this page. Copy the table from here.
            <textarea readOnly rows={16} value={copy.data?.text ?? ''} onFocus={({ target }) => target.select()} />
          </label>
        )}
        <button onClick={() => dialog.current?.close()}>Close</button>
      </dialog>
    </>
  );
}
