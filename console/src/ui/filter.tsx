import type { ReactNode } from 'react';
import { setParams, useParams } from '../address';

interface Props {
  /** Of its parameter in the address. */
  name: string;
  label: string;
  /** What it means to choose nothing. */
  any: string;
  /** Labels by value, or values that are their own labels. */
  choices: Record<string, string> | string[];
}

export function Filter({ name, label, any, choices }: Props): ReactNode {
  const value = useParams()[name] ?? '';
  const options = new Map(Array.isArray(choices) ? choices.map((each) => [each, each]) : Object.entries(choices));
  if (value && !options.has(value)) options.set(value, value);
  return (
    <select
      aria-label={label}
      className={value ? 'filter set' : 'filter'}
      value={value}
      onChange={({ target }) => setParams({ [name]: target.value })}
    >
      <option value="">{any}</option>
      {[...options].map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** A few values of one parameter, side by side. The empty value is its default. */
export function Segments({
  name,
  label,
  choices,
}: {
  name: string;
  label: string;
  choices: [string, string][];
}): ReactNode {
  const value = useParams()[name] ?? '';
  return (
    <div className="segments" role="group" aria-label={label}>
      {choices.map(([each, text]) => (
        <button key={text} aria-pressed={each === value} onClick={() => setParams({ [name]: each })}>
          {text}
        </button>
      ))}
    </div>
  );
}
