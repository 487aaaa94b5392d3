/** Its texts name keys, hosts and causes, and never a value that could be secret. */
export interface Finding {
  level: 'ok' | 'warn' | 'FAIL';
  subject: string;
  what: string;
  mend?: string;
}

export function ok(subject: string, what: string): Finding {
  return { level: 'ok', subject, what };
}

export function warning(subject: string, what: string, mend: string): Finding {
  return { level: 'warn', subject, what, mend };
}

export function failure(subject: string, what: string, mend: string): Finding {
  return { level: 'FAIL', subject, what, mend };
}

export function describeFindings(findings: Finding[]): string {
  const lines = findings.flatMap(({ level, subject, what, mend }) => [
    `${level.padEnd(4)}  ${subject}: ${what.replaceAll('\n', '\n      ')}`,
    ...(mend ? [`      To mend: ${mend}`] : []),
  ]);
  const count = (level: Finding['level']): number => findings.filter((each) => each.level === level).length;
  return `${lines.join('\n')}\n\n${count('FAIL')} failure(s), ${count('warn')} warning(s).\n`;
}
