import { createHash, timingSafeEqual } from 'node:crypto';
import {
  applyDecorators,
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  SetMetadata,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { ApiBearerAuth, ApiExtension, ApiResponse } from '@nestjs/swagger';
import type { Request, Response } from 'express';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Config, type Role } from '../config/config.js';
import { HttpProblem, ProblemDetails } from './problem.js';

const ACCESS = Symbol('access');

export interface Caller {
  name: string;
  role: Role;
}

export function Allow(...roles: Role[]): MethodDecorator {
  return applyDecorators(
    SetMetadata(ACCESS, roles),
    ApiBearerAuth(),
    ApiExtension('x-roles', roles),
    ApiResponse({ status: 'default', description: 'A problem', type: ProblemDetails }),
  );
}

export function Public(): MethodDecorator {
  return SetMetadata(ACCESS, 'public');
}

export const SignedIn = createParamDecorator((_: unknown, context) => {
  return context.switchToHttp().getResponse<Response>().locals.caller as Caller;
});

/** Closed by default: a route that declares neither `Allow` nor `Public` admits nobody. */
@Injectable()
export class AccessGuard implements CanActivate {
  private readonly users: { caller: Caller; digest: Buffer }[];
  private readonly wrongTokens = new RateLimiterMemory({ points: 50, duration: 60 });

  constructor(
    private readonly reflector: Reflector,
    config: Config,
  ) {
    this.users = config.users.map(({ name, role, token }) => ({ caller: { name, role }, digest: digest(token) }));
  }

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = this.reflector.get<Role[] | 'public' | undefined>(ACCESS, context.getHandler()) ?? [];
    if (access === 'public') return true;

    const request = context.switchToHttp().getRequest<Request>();
    const response = context.switchToHttp().getResponse<Response>();
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const caller = token === undefined ? undefined : this.holderOf(token);
    if (!caller) {
      // Only wrong tokens are counted or limited, so nobody can lock out a valid one that shares their address.
      if (token !== undefined) await this.countWrongToken(request.socket.remoteAddress ?? '');
      response.setHeader('www-authenticate', 'Bearer');
      throw new HttpProblem(401, 'unauthenticated', 'Send a valid token as "Authorization: Bearer <token>".');
    }
    if (!access.includes(caller.role)) throw forbidden(access);
    response.locals.caller = caller;
    return true;
  }

  /** Digests have one length, and `filter` compares with all of them, so the time taken tells nothing. */
  private holderOf(token: string): Caller | undefined {
    const offered = digest(token);
    return this.users.filter((user) => timingSafeEqual(user.digest, offered))[0]?.caller;
  }

  private async countWrongToken(address: string): Promise<void> {
    await this.wrongTokens.consume(address).catch(() => {
      throw new HttpProblem(429, 'too_many_attempts', 'Too many wrong tokens came from this address. Wait a minute.');
    });
  }
}

export function forbidden(roles: readonly Role[]): HttpProblem {
  return new HttpProblem(403, 'forbidden', `This needs one of these roles: ${roles.join(', ')}.`);
}

function digest(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}
