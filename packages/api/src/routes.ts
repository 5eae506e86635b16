// The routes under /api that take and give JSON. The server registers them from here, and the dashboard's calls are
// typed by them.
import { z } from 'zod';
import { pageOf, paging, position, repeated, taskStatus, text } from './common.js';
import * as datasets from './datasets.js';
import * as results from './results.js';
import * as runs from './runs.js';
import * as studies from './studies.js';

const none = z.object({});
const ofStudy = z.object({ study: text.describe('NAME, or NAME@REVISION.') });
const ofRun = z.object({ run: text.describe("A run's id.") });
const ofDataset = z.object({ dataset: text.describe("An imported dataset's name, or any dataset's hash.") });
const search = text.default('').describe('Keeps the names that hold this.');

const route = <Params extends z.ZodType, Input extends z.ZodType, Answer extends z.ZodType>(
  summary: string,
  params: Params,
  input: Input,
  answer: Answer,
) => ({ summary, params, input, answer });

/** Each is a GET, whose input is its query. */
export const READS = {
  '/studies': route(
    'Studies and their progress, newest first',
    none,
    z.object({ search, ...paging(25, 200) }),
    pageOf(studies.studyStatus),
  ),
  '/studies/:study': route("A study's progress", ofStudy, none, studies.studyStatus),
  '/studies/:study/outline': route("A study's file and axes", ofStudy, none, studies.studyOutline),
  '/studies/:study/table': route(
    "A study's pivot table",
    ofStudy,
    results.arrangement.extend({ ...results.ordering, ...paging(50, 1000) }),
    results.table,
  ),
  '/studies/:study/cells': route(
    "A study's cells, with their statistics",
    ofStudy,
    results.selection.extend(paging(100, 2000)),
    results.cells,
  ),
  '/studies/:study/comparison': route(
    'Paired differences from a baseline',
    ofStudy,
    results.baseline.extend(paging(50, 1000)),
    results.comparison,
  ),
  '/studies/:study/runs': route(
    "A study's runs, by cell and repeat",
    ofStudy,
    results.selection.extend({ cell: position.optional(), status: taskStatus.optional(), ...paging(50, 1000) }),
    results.runs,
  ),
  '/runs/:run': route('A run, with its provenance', ofRun, none, runs.run),
  '/runs/:run/scores': route("A run's score histograms and curves", ofRun, none, runs.scores),
  '/runs/:run/impostors': route('Which unknown transmitter passes as which', ofRun, none, runs.impostors),
  '/runs/:run/embedding': route("A t-SNE map of a run's features", ofRun, none, runs.embedding),
  '/datasets': route('Datasets, imported ones first', none, z.object(paging(50, 200)), pageOf(datasets.datasetEntry)),
  '/datasets/:dataset': route("A dataset's counts", ofDataset, none, datasets.dataset),
  '/datasets/:dataset/transmitters': route(
    "A dataset's transmitters",
    ofDataset,
    z.object({ search, ...paging(50, 1000) }),
    pageOf(datasets.transmitter),
  ),
  '/datasets/:dataset/preview': route(
    "A transmitter's signal",
    ofDataset,
    z.object({
      transmitter: text.optional().describe('By default, the first.'),
      burst: position.default(0).describe("Counts that transmitter's bursts from 0."),
    }),
    datasets.preview,
  ),
  '/workers': route('The live workers', none, none, studies.workers),
  '/examples': route('The built-in studies', none, none, z.array(z.object({ name: z.string(), text: z.string() }))),
};

/** Each is a POST, whose input is its body. */
export const WRITES = {
  '/plans': route(
    'Check a study and estimate its cost, without submitting it',
    none,
    studies.studySource,
    studies.plan,
  ),
  '/studies': route(
    'Submit a study',
    none,
    studies.studySource.extend({ priority: z.int().min(-100).max(100).optional() }),
    studies.studyStatus,
  ),
  '/studies/:study/cancel': route('Stop its unfinished tasks', ofStudy, none.nullish(), studies.studyStatus),
  '/studies/:study/retry': route(
    'Carry it on, and retry its failed tasks',
    ofStudy,
    none.nullish(),
    studies.studyStatus,
  ),
};

const { format } = results;

/** Each is a GET that gives a file. */
export const DOWNLOADS = {
  '/studies/:study/table/export': {
    summary: "A study's whole table, as `report` writes it",
    params: ofStudy,
    input: results.arrangement.extend({ format }),
  },
  '/studies/:study/comparison/export': {
    summary: 'A whole comparison, as `compare` writes it',
    params: ofStudy,
    input: results.baseline.extend({ format }),
  },
  '/query': {
    summary: 'Runs across studies, as `query` streams them, less the fields that may hold a path',
    params: none,
    input: z.object({
      study: repeated('NAME, or NAME@REVISION. By default, every revision of every study.'),
      where: repeated('A condition, such as loss.kind=aam or f1>=0.8.'),
      fields: text.optional().describe('Names separated by commas. By default, all.'),
      limit: position.optional(),
      format: z.enum(['csv', 'jsonl', 'parquet']).default('csv'),
    }),
  },
  '/runs/:run/artifacts/:role': {
    summary: "A run's weights, detector, scores or embeddings",
    params: ofRun.extend({ role: text }),
    input: none,
  },
};

export type Reads = typeof READS;
export type Writes = typeof WRITES;
export type Downloads = typeof DOWNLOADS;

export type Answer<Path extends keyof Reads> = z.output<Reads[Path]['answer']>;
/** As the server sees it, with its defaults. */
export type Query<Path extends keyof Reads> = z.output<Reads[Path]['input']>;

/** What a client gives a route, and what it gets back. */
export type ParamsOf<Route extends { params: z.ZodType }> = z.input<Route['params']>;
export type InputOf<Route extends { input: z.ZodType }> = z.input<Route['input']>;
export type AnswerOf<Route extends { answer: z.ZodType }> = z.output<Route['answer']>;
