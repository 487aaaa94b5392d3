import type { components } from './schema';

export type Schemas = components['schemas'];

export type Me = Schemas['Me'];
export type Case = Schemas['CaseView'];
export type CaseFilter = Schemas['CaseFilter'];
export type Reason = Case['reason'];
export type Resolution = Case['resolutions'][number];
export type Order = Schemas['OrderStory'];
export type Run = Schemas['ReconciliationView'];
