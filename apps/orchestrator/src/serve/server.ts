import { createServer, type Server, type ServerOptions } from '@radioprint/http';
import { MAX_STUDY_BYTES } from '@radioprint/study';
import { CODE_VERSION } from '../version.js';
import { addPage } from './page.js';
import { routesOn, type Services } from './register.js';
import { addDatasetRoutes } from './routes/datasets.js';
import { addQueryRoute } from './routes/query.js';
import { addResultRoutes } from './routes/results.js';
import { addRunRoutes } from './routes/runs.js';
import { addStudyRoutes } from './routes/studies.js';
import { addSubmissionRoutes } from './routes/submissions.js';

export async function createDashboardServer(
  services: Services,
  options: Pick<ServerOptions, 'host' | 'requireToken' | 'log'>,
): Promise<Server> {
  const server = await createServer({
    ...options,
    db: services.db,
    title: 'radioprint',
    version: CODE_VERSION,
    onLoopback: ['read', 'write'],
    sessionPath: '/api/session',
    // A study file grows when it is quoted as JSON.
    bodyLimit: 2 * MAX_STUDY_BYTES,
  });
  await addPage(server);
  const api = routesOn(server, services);
  for (const add of [
    addStudyRoutes,
    addResultRoutes,
    addQueryRoute,
    addRunRoutes,
    addDatasetRoutes,
    addSubmissionRoutes,
  ])
    add(api);
  return server;
}
