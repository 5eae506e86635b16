import { useEffect, useRef } from 'react';
import { Link, NavLink, Route, Routes, useLocation } from 'react-router';
import { Boundary } from './components/boundary.js';
import { Empty, Loaded } from './components/states.js';
import logo from './logo.svg';
import { DatasetPage } from './pages/dataset.js';
import { DatasetsPage } from './pages/datasets.js';
import { RunPage } from './pages/run/run.js';
import { SignInPage } from './pages/sign-in.js';
import { StudiesPage } from './pages/studies.js';
import { StudyPage } from './pages/study/study.js';
import { SubmitPage } from './pages/submit.js';
import { useMayWrite, useSession, useSignIn } from './session.js';
import { chooseTheme, useTheme } from './theme.js';

function TopBar() {
  const caller = useSession().data;
  const { mutate: signIn } = useSignIn();
  const mayWrite = useMayWrite();
  const other = useTheme() === 'dark' ? 'light' : 'dark';
  const inStudies = /^\/($|studies|runs)/.test(useLocation().pathname);
  return (
    <header className="top-bar">
      <a className="skip" href="#content">
        Skip to the content
      </a>
      <Link to="/" className="brand">
        <img src={logo} alt="" width={26} height={26} />
        radioprint
      </Link>
      <nav aria-label="Main">
        <Link to="/" aria-current={inStudies ? 'page' : undefined}>
          Studies
        </Link>
        <NavLink to="/datasets">Datasets</NavLink>
        {mayWrite && <NavLink to="/submit">Submit</NavLink>}
        <a href="/openapi.json">API</a>
      </nav>
      {caller?.role && (
        <>
          <span className="faint">
            {caller.name} ({caller.role})
          </span>
          <button onClick={() => signIn(null)}>Sign out</button>
        </>
      )}
      <button className="icon" onClick={() => chooseTheme(other)} aria-label={`Use the ${other} theme`}>
        <svg viewBox="0 0 16 16" width={16} height={16} aria-hidden>
          <circle cx={8} cy={8} r={6.5} fill="none" stroke="currentColor" strokeWidth={1.5} />
          <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
        </svg>
      </button>
    </header>
  );
}

const Pages = () => (
  <Routes>
    <Route index element={<StudiesPage />} />
    <Route path="studies/:study/:tab?" element={<StudyPage />} />
    <Route path="runs/:run" element={<RunPage />} />
    <Route path="datasets" element={<DatasetsPage />} />
    <Route path="datasets/:dataset" element={<DatasetPage />} />
    <Route path="submit" element={<SubmitPage />} />
    <Route
      path="*"
      element={
        <Empty title="There is no such page" isPage>
          <Link to="/">See the studies</Link>
        </Empty>
      }
    />
  </Routes>
);

export function App() {
  const session = useSession();
  const content = useRef<HTMLElement>(null);
  // A study's tabs are one page.
  const page = useLocation().pathname.split('/').slice(0, 3).join('/');
  const shown = useRef(page);
  useEffect(() => {
    if (shown.current === page) return;
    shown.current = page;
    scrollTo(0, 0);
    content.current?.focus({ preventScroll: true });
  }, [page]);

  return (
    <>
      <TopBar />
      <main id="content" ref={content} tabIndex={-1}>
        <Boundary key={page}>
          <Loaded query={session} isPage>
            {(caller) => (caller.permissions.includes('read') ? <Pages /> : <SignInPage role={caller.role} />)}
          </Loaded>
        </Boundary>
      </main>
    </>
  );
}
