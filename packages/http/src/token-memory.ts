import { findTokenHolder, type Database, type TokenHolder } from '@radioprint/store';

/** For this long after a token was found good, requests that change nothing skip the database. */
export const TOKEN_MEMORY_MS = 1000;

export type FindHolder = (secret: string, afresh: boolean) => Promise<TokenHolder | undefined>;

export function rememberTokens(db: Database): FindHolder {
  const recent = new Map<string, { askedAt: number; holder: Promise<TokenHolder | undefined> }>();
  return (secret, afresh) => {
    const known = recent.get(secret);
    if (known && !afresh && performance.now() - known.askedAt < TOKEN_MEMORY_MS) return known.holder;
    const entry = { askedAt: performance.now(), holder: findTokenHolder(db, secret) };
    recent.set(secret, entry);
    // Only good tokens stay, so guesses cannot fill the memory.
    const forget = () => recent.delete(secret);
    entry.holder.then((holder) => holder ?? forget(), forget);
    return entry.holder;
  };
}
