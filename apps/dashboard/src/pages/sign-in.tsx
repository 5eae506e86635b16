import { useState } from 'react';
import { Notice, Refusal } from '../components/states.js';
import { useSignIn } from '../session.js';

/** Stands in place of whichever page was asked for, so a shared address opens once its visitor has signed in. */
export function SignInPage({ role }: { role: string | null }) {
  const [token, setToken] = useState('');
  const signIn = useSignIn();
  return (
    <form
      className="card sign-in"
      onSubmit={(event) => {
        event.preventDefault();
        signIn.mutate(token);
      }}
    >
      <title>Sign in · radioprint</title>
      <h1>Sign in</h1>
      <p className="faint">Paste the token that the lab gave you. A reviewer’s token can read, and change nothing.</p>
      {role && <Notice tone="warning">A token with the role {role} cannot read studies.</Notice>}
      <label>
        Token
        <input
          type="password"
          autoComplete="off"
          autoFocus
          required
          value={token}
          onChange={({ target }) => setToken(target.value)}
        />
      </label>
      <Refusal error={signIn.error} />
      <button className="primary" disabled={signIn.isPending}>
        Sign in
      </button>
      <p className="notes">
        In the lab, <code>radioprint token create NAME --role reviewer</code> makes one.
      </p>
    </form>
  );
}
