import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { freePort } from '@radioprint/store';
import { parseAllDocuments } from 'yaml';
import { deploymentSite, describeWithPrograms, RADIOPRINT, runProgram } from './testing/stand-ins.js';

/** An API server with no nodes: it checks and stores objects, and runs nothing. Gives kubectl for it. */
async function startApiServer({ folder, start }) {
  const [client, peer, secure] = [await freePort(), await freePort(), await freePort()];
  const [etcd, token] = [`http://127.0.0.1:${client}`, randomUUID()];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(folder, 'key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(join(folder, 'tokens'), `${token},tester,1,system:masters`);
  start([
    'etcd',
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=http://127.0.0.1:${peer}`,
  ]);
  const server = start([
    ...['kube-apiserver', `--etcd-servers=${etcd}`, '--bind-address=127.0.0.1', `--secure-port=${secure}`],
    ...['--advertise-address=127.0.0.1', '--endpoint-reconciler-type=none', '--cert-dir=.', '--token-auth-file=tokens'],
    ...['--service-account-key-file=key', '--service-account-signing-key-file=key', '--service-account-issuer=test'],
  ]);
  const flags = [
    ...['--kubeconfig=/dev/null', `--server=https://127.0.0.1:${secure}`, `--token=${token}`],
    ...[`--certificate-authority=${folder}/apiserver.crt`, `--cache-dir=${folder}`],
  ];
  const kubectl = (args, input = undefined) => runProgram(['kubectl', ...flags, ...args], {}, input);
  await server.until(() => kubectl(['get', '--raw=/readyz']).status === 0);
  return kubectl;
}

describeWithPrograms(
  'kubectl',
  'kube-apiserver',
  'etcd',
  'redis-server',
)('the Kubernetes manifests', () => {
  const site = deploymentSite();
  let manifests, objects;
  beforeAll(() => {
    manifests = runProgram(['kubectl', 'kustomize', 'infra']).stdout;
    objects = parseAllDocuments(manifests).map((document) => document.toJS());
  });

  /** With its environment as the kubelet would fill it in. */
  function containerOf(name) {
    const { spec } = objects.find((object) => object.metadata.name === name && object.spec?.template);
    const [container] = spec.template.spec.containers;
    const environment = {};
    for (const { name, value, valueFrom } of container.env) {
      environment[name] =
        value?.replace(/\$\((\w+)\)/g, (_, earlier) => environment[earlier]) ??
        site.secrets[valueFrom.secretKeyRef.key];
    }
    return { ...container, environment };
  }

  test('are accepted by an API server, under the restricted security standard', async () => {
    const kubectl = await startApiServer(site);
    const apply = (text) => kubectl(['apply', '--validate=strict', '--warnings-as-errors', '--filename=-'], text);
    expect(apply(manifests)).toMatchObject({ status: 0, stderr: '' });
    expect(apply(manifests.replace('livenessProbe', 'livelinessProbe')).stderr).toContain('unknown field');
    expect(apply(manifests.replace('runAsNonRoot: true', 'runAsNonRoot: false')).stderr).toContain('PodSecurity');
  }, 300_000);

  test('hold no secret, and expose nothing outside the cluster', () => {
    expect(objects.filter(({ kind }) => /Secret|Ingress/.test(kind))).toEqual([]);
    expect(objects.filter(({ kind }) => kind === 'Service').map(({ spec }) => spec.type)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
    expect(manifests).not.toMatch(/hostPort|hostNetwork/);
  });

  test('their dashboard answers its probe, and serves a token', async () => {
    const { args, environment, readinessProbe } = containerOf('dashboard');
    await site.expectToServe(await site.startDashboard(args, site.located(environment), readinessProbe.httpGet.path));
  }, 300_000);

  test('their worker answers its probes, and works', async () => {
    const redis = containerOf('redis');
    await site.startRedis(redis.command, redis.environment, redis.readinessProbe.exec.command);
    const { args, environment, startupProbe, livenessProbe, readinessProbe } = containerOf('cpu-worker');
    const worker = await site.startWorker([...RADIOPRINT, ...args], site.located(environment));
    for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe])
      expect(await worker.answers(httpGet.path)).toBe(true);
    await site.expectToWork(worker);
    expect(containerOf('gpu-worker').environment).toEqual(environment);
  }, 300_000);
});
