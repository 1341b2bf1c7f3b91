import { detectorOf, notAfter, trailingPart, trailingRun, whole, type Detector, type Match } from './detector';

/** Latin, Greek and Cyrillic. Scripts that are written without spaces would join an address to its sentence. */
const LETTERS = 'A-Za-z\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u024f\\u0370-\\u052f';
const LOCAL = `${LETTERS}\\d._%+-`;
const LABEL = `[${LETTERS}\\d-]{1,63}`;

const email = detectorOf({
  kind: 'email',
  replacement: '[EMAIL]',
  needs: '@',
  candidate: new RegExp(
    `${notAfter(LOCAL)}(?!(?<=\\\\)[nrt])[${LOCAL}]{1,256}(?:'[${LOCAL}]{1,64})?@(?:${LABEL}\\.){1,8}[${LETTERS}]{2,24}`,
    'g',
  ),
  openFrom: trailingRun(new RegExp(`[@'${LOCAL}]`), 900),
  // Images for dense screens and Git's remotes only look like addresses.
  check: (found) => (/^git@|@\dx\.(?:png|jpe?g|webp|gif|svg)$/.test(found[0]) ? undefined : whole(found)),
});

const GAP = '[ \\u00a0.-]';
const NUMBER_START = `${notAfter('A-Za-z\\d')}(?<!\\d\\.)`;
const NUMBER_END = '(?![A-Za-z\\d]|\\.\\d)';
const openNumber = trailingPart(/[+(\d][\d \u00a0().+/-]*$/g, 80);

const PHONES = [
  `\\+[1-9](?:${GAP}?(?:\\(\\d{1,4}\\)${GAP}?)?\\d){6,14}`,
  // North America's. Ten bare digits are more often an id or a time.
  `(?<!\\d-)(?:1${GAP})?(?:\\(\\d{3}\\) ?\\d{3}${GAP}?|\\d{3}[.-]\\d{3}[.-]|[2-9]\\d\\d \\d{3}[ -])\\d{4}(?!-\\d)`,
  // Most other countries' start with a zero at home.
  `(?<![\\d:/-] ?)(?:\\(0[1-9]\\d{0,3}\\) ?|0[1-9]\\d{0,3}[ /-])\\d{2,8}(?:[ -]\\d{2,4}){0,3}(?![:-]\\d)`,
];

const phone = detectorOf({
  kind: 'phone',
  replacement: '[PHONE]',
  candidate: new RegExp(`(?=[+(\\d])${NUMBER_START}(?:${PHONES.join('|')})${NUMBER_END}`, 'g'),
  openFrom: openNumber,
  check(found) {
    const digits = found[0].replace(/\D/g, '').length;
    if (found[0].startsWith('+')) return digits >= 8 && !/^\+\d+\.\d+$/.test(found[0]) ? whole(found) : undefined;
    return digits >= 10 && digits <= 12 && !/^0\d[/-]\d\d-\d{4}/.test(found[0]) ? whole(found) : undefined;
  },
});

/** The networks' first digits, with their lengths. */
const ISSUED = /^(?:4(?:\d{12}|\d{15}|\d{18})|(?:5|2[2-7]?)\d{14,15}|3[47]\d{13}|3[05689]\d{12,17}|6\d{15,18})$/;

const card = detectorOf({
  kind: 'card',
  replacement: '[CARD]',
  candidate: new RegExp(
    `(?=[2-6]\\d{3})${NUMBER_START}(?:\\d{13,19}|\\d{4}(?:[ \\u00a0-]\\d{1,6}(?!\\d)){2,4})${NUMBER_END}`,
    'g',
  ),
  openFrom: openNumber,
  // An expiry date or a code often follows, so the last groups may be no part of it.
  check({ index, 0: found }): Match | undefined {
    for (let text = found; text.length >= 13; text = text.replace(/\D?\d+$/, '')) {
      const digits = text.replace(/\D/g, '');
      if (ISSUED.test(digits) && passesLuhn(digits) && !/\D\d\d?\D/.test(text))
        return { start: index, end: index + text.length };
    }
    return undefined;
  },
});

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let i = 0; i < digits.length; i++) {
    const value = Number(digits[digits.length - 1 - i]) * (1 + (i % 2));
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

const IBAN_COUNTRIES = {
  15: 'NO',
  16: 'BE',
  18: 'DK FI FK FO GL NL SD',
  19: 'MK SI',
  20: 'AT BA EE KZ LT LU MN XK',
  21: 'CH HR LI LV',
  22: 'BG BH CR DE GB GE IE ME RS VA',
  23: 'AE GI IL IQ OM SO TL',
  24: 'AD CZ ES MD PK RO SA SE SK TN VG',
  25: 'LY PT ST',
  26: 'IS TR',
  27: 'BI DJ FR GR IT MC MR SM',
  28: 'AL AZ BY CY DO GT HN HU LB NI PL SV',
  29: 'BR EG PS QA UA',
  30: 'JO KW MU YE',
  31: 'MT SC',
  32: 'LC',
  33: 'RU',
};
const IBAN_LENGTHS = new Map(
  Object.entries(IBAN_COUNTRIES).flatMap(([length, codes]) => codes.split(' ').map((code) => [code, Number(length)])),
);

const iban = detectorOf({
  kind: 'iban',
  replacement: '[IBAN]',
  candidate: new RegExp(`(?=[A-Za-z]{2}\\d\\d)${notAfter('A-Za-z\\d')}.{4}(?:[ \\u00a0-]?[A-Za-z\\d]){11,30}`, 'g'),
  openFrom: trailingPart(/[A-Za-z](?:[A-Za-z](?:\d(?:\d[A-Za-z\d \u00a0-]*)?)?)?$/g, 70),
  check({ index, 0: found }): Match | undefined {
    const length = IBAN_LENGTHS.get(found.slice(0, 2).toUpperCase()) ?? Infinity;
    const characters = [...found.matchAll(/[A-Za-z\d]/g)].slice(0, Math.min(length, found.length));
    const end = (characters[length - 1]?.index ?? NaN) + 1;
    if (Number.isNaN(end) || /[A-Za-z\d]/.test(found.charAt(end))) return undefined;
    let rest = 0;
    for (const [character] of [...characters.slice(4), ...characters.slice(0, 4)]) {
      const value = parseInt(character, 36);
      rest = (rest * (value > 9 ? 100 : 10) + value) % 97;
    }
    return rest === 1 ? { start: index, end: index + end } : undefined;
  },
});

export const PERSONAL_DATA: readonly Detector[] = [iban, card, email, phone];
