import { expect } from '@jest/globals';
import { buffer } from 'node:stream/consumers';
import type { SimulatedReport } from '../../src/simulator/adyen/adyen-simulator.js';
import type { World } from './world.js';

export const DIFFERENCE = 'reconciliation_difference';
export const INCOMPLETE = 'reconciliation_incomplete';

/** What ops and finance do to reconcile. Each action that starts a run gives that run as it stands after a drain. */
export function reconciling(world: World) {
  const runWith = async (id: number) => (await world.as('support').get(`/v1/admin/reconciliations/${id}`)).body;
  const runsOf = async (source: string) =>
    (await world.as('support').get(`/v1/admin/reconciliations?source=${source}`)).body.data;

  const follow = async (started: { status: number; body: any }) => {
    expect(started).toMatchObject({ status: 202 });
    await world.drain();
    return runWith(started.body.id);
  };
  const start = (source: string, from?: Date) =>
    world.as('finance').post('/v1/admin/reconciliations', { source, from });
  const send = (source: string, file: string | Buffer, name?: string) =>
    world.as('finance').post(`/v1/admin/sources/${source}/reports${name ? `?name=${name}` : ''}`, file);

  const download = async (source: string, report: SimulatedReport) => {
    await world.settle(source, report.events);
    return (await runsOf(source))[0];
  };

  return {
    runWith,
    runsOf,
    start,
    send,
    download,
    upload: async (source: string, file: string | Buffer, name?: string) => follow(await send(source, file, name)),
    run: async (source: string, from?: Date) => follow(await start(source, from)),

    /** By whatever means the source has: its API, or today's report. */
    async reconcile(source: keyof World['providers']) {
      const provider = world.providers[source];
      if (!('publishAccountingReport' in provider)) return follow(await start(source));
      const report = provider.publishAccountingReport();
      return follow(await send(source, await buffer(report.open()), report.name));
    },

    async retry({ id }: { id: number }, role: 'ops' | 'finance' = 'finance') {
      const answer = await world.as(role).post(`/v1/admin/cases/${id}/retry`, { note: 'Checked in the dashboard.' });
      await world.drain();
      return answer;
    },

    async applyAll() {
      const request = { filter: { reason: DIFFERENCE }, note: 'After the outage.' };
      expect(await world.as('finance').post('/v1/admin/cases/retry', request)).toMatchObject({ status: 202 });
      await world.drain();
    },

    async dismiss({ id }: { id: number }) {
      const request = { resolution: 'dismiss', note: 'Known.' };
      expect(await world.as('ops').post(`/v1/admin/cases/${id}/resolve`, request)).toMatchObject({ status: 200 });
    },

    /** Leaves the next story no case of this one's. */
    async dismissAll() {
      for (const each of await world.cases()) {
        await world.as('ops').post(`/v1/admin/cases/${each.id}/resolve`, { resolution: 'dismiss', note: 'Known.' });
      }
    },
  };
}

export async function textOf(report: SimulatedReport) {
  return (await buffer(report.open())).toString();
}
