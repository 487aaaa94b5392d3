import { Body, Controller, HttpCode, Post } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { DataSource } from 'typeorm';
import { Case } from '../../cases/case.js';
import { Cases } from '../../cases/cases.js';
import { signNote } from '../../history/history.js';
import { Allow, type Caller, forbidden, SignedIn } from '../../http/access.js';
import { IdParam } from '../../http/input.js';
import { notFound } from '../../http/problem.js';
import { STAFF_ROLES } from '../../reasons.js';
import { CaseView, caseView } from '../views/case-view.js';
import { AssignRequest, NoteRequest, ResolveRequest } from './action-requests.js';
import { Resolutions } from './resolutions.js';

@ApiTags('Cases')
@Controller('v1/admin/cases/:id')
export class CaseActionsController {
  constructor(
    private readonly db: DataSource,
    private readonly cases: Cases,
    private readonly resolutions: Resolutions,
  ) {}

  @Post('assign')
  @HttpCode(200)
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Hand a case to a person or team' })
  @ApiOkResponse({ type: CaseView })
  async assign(
    @IdParam('case') id: number,
    @Body() { owner }: AssignRequest,
    @SignedIn() { name }: Caller,
  ): Promise<CaseView> {
    await this.db.transaction((tx) => this.cases.assign(tx, id, owner, { name }));
    return caseView(await caseWith(this.db, id));
  }

  @Post('notes')
  @HttpCode(200)
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: "Add a note to a case's history" })
  @ApiOkResponse({ type: CaseView })
  async note(
    @IdParam('case') id: number,
    @Body() { note }: NoteRequest,
    @SignedIn() { name }: Caller,
  ): Promise<CaseView> {
    const noted = await caseWith(this.db, id);
    await this.db.transaction(async (tx) =>
      this.cases.remark(tx, [noted], 'got a note.', await signNote(tx, name, note)),
    );
    return caseView(noted);
  }

  @Post('resolve')
  @HttpCode(200)
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: 'Close a case by a decision', description: 'Support may use only `done_by_hand`.' })
  @ApiOkResponse({ type: CaseView })
  async resolve(
    @IdParam('case') id: number,
    @Body() request: ResolveRequest,
    @SignedIn() { name, role }: Caller,
  ): Promise<CaseView> {
    if (role === 'support' && request.resolution !== 'done_by_hand') throw forbidden(['ops', 'finance']);
    await this.resolutions.resolve(await caseWith(this.db, id), request, name);
    return caseView(await caseWith(this.db, id));
  }
}

export async function caseWith(db: DataSource, id: number): Promise<Case> {
  const found = await db.manager.findOneBy(Case, { id });
  if (!found) throw notFound('case');
  return found;
}
