import { Controller, Get } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { Config } from '../../config/config.js';
import { type Mode, MODES } from '../../config/source-settings.js';
import { Allow, type Caller, SignedIn } from '../../http/access.js';
import { STAFF_ROLES, type StaffRole } from '../../reasons.js';
import { Sources } from '../../sources/sources.js';

class ConfiguredSource {
  @ApiProperty() name!: string;
  @ApiProperty() provider!: string;
  @ApiProperty({ description: 'It has no read API, and is reconciled from its reports.' }) takesReports!: boolean;
}

class ConfiguredTarget {
  @ApiProperty() name!: string;
  @ApiProperty({ description: 'It can be asked whether an effect exists.' }) checkable!: boolean;
  @ApiProperty() revocable!: boolean;
}

class Me {
  @ApiProperty() name!: string;
  @ApiProperty({ enum: STAFF_ROLES }) role!: StaffRole;
  @ApiProperty({ enum: MODES }) mode!: Mode;
  @ApiProperty() timeZone!: string;
  @ApiProperty({ type: [String], description: 'The owners that mean this user: their name and their team.' })
  myOwners!: string[];
  @ApiProperty({ type: [String], description: 'The teams and people that a case can be assigned to.' })
  owners!: string[];
  @ApiProperty({ type: [ConfiguredSource] }) sources!: ConfiguredSource[];
  @ApiProperty({ type: [ConfiguredTarget] }) targets!: ConfiguredTarget[];
}

@ApiTags('Overview')
@Controller('v1/admin/me')
export class MeController {
  constructor(
    private readonly config: Config,
    private readonly sources: Sources,
  ) {}

  @Get()
  @Allow(...STAFF_ROLES)
  @ApiOperation({ summary: "The token's user, and how this installation is set up" })
  @ApiOkResponse({ type: Me })
  read(@SignedIn() { name, role }: Caller & { role: StaffRole }): Me {
    const { mode, timeZone, users, owners, targets } = this.config;
    const people = users.filter((user) => STAFF_ROLES.some((staff) => staff === user.role)).map((user) => user.name);
    // A team's cases may go to one colleague, and are then theirs; under any other name they are still the team's.
    const team = owners[role] ?? role;
    return {
      name,
      role,
      mode,
      timeZone,
      myOwners: [...new Set([name, role, people.includes(team) ? role : team])],
      owners: [...new Set([...STAFF_ROLES, ...Object.values(owners), ...people])],
      sources: this.sources.all.map((source) => ({
        name: source.name,
        provider: source.settings.provider,
        takesReports: source.provider.payments.kind === 'deriver',
      })),
      targets: [...targets].map(([target, { checkUrl, revokeUrl }]) => ({
        name: target,
        checkable: Boolean(checkUrl),
        revocable: Boolean(revokeUrl),
      })),
    };
  }
}
