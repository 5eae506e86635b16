import type { Plan } from '@radioprint/api';
import { axisTitle } from '@radioprint/charts';
import { useState, type ChangeEvent } from 'react';
import { useNavigate } from 'react-router';
import { studyPath, useView } from '../address.js';
import { useRead, useWrite } from '../api.js';
import { Select } from '../components/controls.js';
import { Card, Facts, Notes, PageHeading } from '../components/frame.js';
import { Empty, Loaded, Loading, Notice, Prose, Refusal } from '../components/states.js';
import { count, counted, duration, size } from '../format.js';
import { useMayWrite } from '../session.js';

const MOST_FILE_BYTES = 1 << 20;

function PlanFacts({ plan }: { plan: Plan }) {
  const { study, revision, isStored, cached, slots, estimatedSeconds } = plan;
  const workers = useRead('/workers', {}, {}, { every: 3000 }).data;
  const reused = (all: number, stored: number) => count(all) + (stored > 0 ? `, of which ${count(stored)} stored` : '');
  const data = plan.datasets.map(
    ({ bursts, shape, transmitters }) =>
      `${counted(bursts, 'burst')} of ${shape.join(' × ')} from ${counted(transmitters, 'transmitter')}`,
  );
  return (
    <>
      <Facts
        look="list"
        facts={[
          ['Study', `${study}@${revision}`],
          [plan.simulated ? 'Simulated data' : 'Data', [...new Set(data)].join('; ')],
          ['Axes', plan.axes.map(axisTitle).join(', ') || 'None'],
          ['Grid', `${counted(plan.cells, 'cell')} × ${counted(plan.repeats, 'repeat')}`],
          ['Runs', reused(plan.runs, cached.runs)],
          ['Trainings', reused(plan.trainings, cached.trainings)],
          ['Time', estimatedSeconds > 0 ? `about ${duration(estimatedSeconds)} on ${counted(slots, 'slot')}` : 'None'],
          ['Storage', plan.estimatedBytes > 0 ? `about ${size(plan.estimatedBytes)} more` : 'No more'],
        ]}
      />
      {isStored && <Notice>This very study is stored already. Submitting it again carries it on.</Notice>}
      {!isStored && revision > 1 && (
        <Notice>Another study has this name, so this one becomes revision {revision}. The other’s results stay.</Notice>
      )}
      {workers && !workers.onDemand && workers.items.length === 0 && (
        <Notice tone="warning">
          <Prose text="No worker is running, so the study will wait until you start `radioprint worker`." />
        </Notice>
      )}
    </>
  );
}

function Editor({ examples }: { examples: { name: string; text: string }[] }) {
  const view = useView();
  const navigate = useNavigate();
  const example = examples.find(({ name }) => name === (view.text('example') ?? 'quickstart')) ?? examples[0];
  const [draft, setDraft] = useState<string>();
  const [fileProblem, setFileProblem] = useState<Error | null>(null);
  const [plan, submit] = [useWrite('/plans', {}), useWrite('/studies', {})];
  const text = draft ?? example.text;

  function edit(changed?: string): void {
    setDraft(changed);
    setFileProblem(null);
    plan.reset();
    submit.reset();
  }
  async function open({ target }: ChangeEvent<HTMLInputElement>): Promise<void> {
    const [file] = target.files ?? [];
    target.value = '';
    if (!file) return;
    if (file.size <= MOST_FILE_BYTES) return edit(await file.text());
    setFileProblem(new Error(`${file.name} is too large for a study file, whose limit is 1 MiB. Is it the dataset?`));
  }
  const sources = (
    <>
      <Select
        label="Start from"
        value={example.name}
        choices={examples.map(({ name }) => ({ value: name, label: name }))}
        onChange={(name) => {
          if (draft && !confirm('Replace what you have written?')) return;
          view.set({ example: name }, { replace: true });
          edit(undefined);
        }}
      />
      <label className="button">
        Open a file
        <input type="file" accept=".yaml,.yml,.json" className="unseen" onChange={(event) => void open(event)} />
      </label>
    </>
  );
  const send = () => submit.mutate({ text }, { onSuccess: ({ label }) => void navigate(studyPath(label)) });

  return (
    <div className="columns wide-first">
      <Card title="Study file" actions={sources}>
        <Refusal error={fileProblem} />
        <textarea
          aria-label="YAML or JSON"
          rows={22}
          spellCheck={false}
          value={text}
          onChange={({ target }) => edit(target.value)}
        />
        <Notes notes={['Name an imported dataset with dataset: { name: NAME }, or simulate one. Paths are refused.']} />
      </Card>
      <Card title="Plan">
        <div className="loaded" aria-live="polite">
          {plan.isIdle && <Empty title="Not checked yet">The preview counts the work, and stores nothing.</Empty>}
          {plan.isPending && <Loading text="Checking the study and its data…" />}
          {plan.data && <PlanFacts plan={plan.data} />}
        </div>
        <Refusal error={plan.error ?? submit.error} />
        <div className="row">
          <button className={plan.data ? undefined : 'primary'} onClick={() => plan.isPending || plan.mutate({ text })}>
            Preview the plan
          </button>
          <button className={plan.data && 'primary'} disabled={!plan.data || submit.isPending} onClick={send}>
            {submit.isPending ? 'Submitting…' : 'Submit'}
          </button>
        </div>
      </Card>
    </div>
  );
}

export function SubmitPage() {
  const examples = useRead('/examples', {});
  if (!useMayWrite()) {
    return (
      <Empty title="Your token can only read" isPage>
        Submitting a study needs a lab member’s token.
      </Empty>
    );
  }
  return (
    <>
      <PageHeading title="Submit a study">
        A list is an axis of the grid. Nothing that is stored is computed twice.
      </PageHeading>
      <Loaded query={examples}>{(data) => <Editor examples={data} />}</Loaded>
    </>
  );
}
