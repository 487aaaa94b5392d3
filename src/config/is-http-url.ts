import { IsUrl } from 'class-validator';

export function IsHttpUrl(): PropertyDecorator {
  return IsUrl(
    {
      protocols: ['http', 'https'],
      require_protocol: true,
      require_tld: false,
      allow_underscores: true,
      disallow_auth: true,
    },
    { message: '$property must be an http or https URL without credentials' },
  );
}
