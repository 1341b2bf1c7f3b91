import { detectorOf, notAfter, trailingPart, trailingRun, whole, type Detector, type Match } from './detector';

/**
 * Latin, Greek and Cyrillic letters. Including scripts that are written without spaces would join an address to its
 * sentence.
 */
const LETTERS = 'A-Za-z\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u024f\\u0370-\\u052f';
const LOCAL = `${LETTERS}\\d._%+-`;
const LABEL = `[${LETTERS}\\d-]{1,63}`;

const email = detectorOf({
  kind: 'email',
  replacement: '[EMAIL]',
  clues: [/[\w.%+\x80-\xff-]@[A-Za-z\d\x80-\xff-][A-Za-z\d\x80-\xff-]*\./],
  candidate: new RegExp(
    `${notAfter(LOCAL)}(?!(?<=\\\\)[nrt])[${LOCAL}]{1,256}(?:'[${LOCAL}]{1,64})?@(?:${LABEL}\\.){1,8}[${LETTERS}]{2,24}`,
    'g',
  ),
  openFrom: trailingRun(new RegExp(`[@'${LOCAL}]`), 900),
  // Names of high-density images, package versions and Git remotes look like addresses, but are not.
  check: (found) => (/^git@|@v?\d+\.\d+\.|@\dx\.(?:png|jpe?g|webp|gif|svg)$/.test(found[0]) ? undefined : whole(found)),
});

const GAP = '[ \\u00a0.-]';
const NUMBER_START = `${notAfter('A-Za-z\\d')}(?<!\\d\\.)`;
const NUMBER_END = '(?![A-Za-z\\d]|\\.\\d)';
const EIGHT_DIGITS = new RegExp(`\\d${'[ \\xa0()./-]?[ \\xa0()./-]?\\d'.repeat(7)}`);
const openNumber = trailingPart(/[+(\d][^]*$/g, /[\d \u00a0().:+/-]/, 140);

const PHONES = [
  `\\+[1-9](?:${GAP}?(?:\\(\\d{1,4}\\)${GAP}?)?\\d){6,14}`,
  // North American numbers. Ten bare digits are more often an id or a timestamp, so separators are required.
  `(?<!\\d-)(?:1${GAP})?(?:\\(\\d{3}\\) ?\\d{3}${GAP}?|\\d{3}[.-]\\d{3}[.-]|[2-9]\\d\\d \\d{3}[ -])\\d{4}(?!-\\d)`,
  // In most other countries, national numbers start with a zero.
  `(?<!\\d ?[ :/-] ?|[/-])(?:\\(0[1-9]\\d{0,3}\\) ?|0[1-9]\\d{0,3}[ /-])\\d{2,8}(?:[ -]\\d{2,4}){0,3}(?![:-]\\d)`,
  // French numbers are written with dots.
  '0[1-9](?:\\.\\d\\d){4}',
];

const phone = detectorOf({
  kind: 'phone',
  replacement: '[PHONE]',
  clues: [EIGHT_DIGITS],
  candidate: new RegExp(`(?=[+(\\d])${NUMBER_START}(?:${PHONES.join('|')})${NUMBER_END}`, 'g'),
  openFrom: openNumber,
  check(found) {
    const digits = found[0].replace(/\D/g, '').length;
    if (found[0].startsWith('+')) return digits >= 8 && !/^\+\d+\.\d+$/.test(found[0]) ? whole(found) : undefined;
    return digits >= 10 && digits <= 12 && !/^0\d[/-]\d\d-\d{4}/.test(found[0]) ? whole(found) : undefined;
  },
});

/** The prefixes and lengths of the card networks' numbers. */
const ISSUED =
  /^(?:4(?:\d{12}|\d{15}|\d{18})|5\d{15}|2[2-7]\d{14}|3[47]\d{13}|35\d{14}|3[0689]\d{12}(?:\d\d)?|6\d{15,18})$/;

const card = detectorOf({
  kind: 'card',
  replacement: '[CARD]',
  clues: [EIGHT_DIGITS],
  // More than 16 digits without gaps are nearly always an id, except for UnionPay numbers.
  candidate: new RegExp(
    `(?=[2-6]\\d{3})${NUMBER_START}(?:\\d{13,16}|62\\d{15,17}|\\d{4}(?:[ \\u00a0-]\\d{3,6}(?!\\d)){2,3}(?:[ \\u00a0-]\\d{1,3}(?!\\d))?)${NUMBER_END}`,
    'g',
  ),
  openFrom: openNumber,
  // An expiry date or a security code often follows, so the last groups may not be part of the number.
  check({ index, 0: found }): Match | undefined {
    for (let end = found.length; end >= 13; end--) {
      if (isDigit(found, end) || !passesLuhn(found, end)) continue;
      if (ISSUED.test(found.slice(0, end).replace(/\D/g, ''))) return { start: index, end: index + end };
    }
    return undefined;
  },
});

function isDigit(text: string, at: number): boolean {
  return text.charCodeAt(at) >= 0x30 && text.charCodeAt(at) <= 0x39;
}

/** Returns true if the digits before `end` pass the Luhn check. */
function passesLuhn(text: string, end: number): boolean {
  let sum = 0;
  for (let at = end - 1, count = 0; at >= 0; at--) {
    if (!isDigit(text, at)) continue;
    const value = (text.charCodeAt(at) - 0x30) * (1 + (count++ % 2));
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

/** Matches any start of an IBAN at the end of a text. */
const OPEN_IBAN = /[A-Za-z](?:[A-Za-z](?:\d(?:\d[A-Za-z\d \u00a0-]*)?)?)?$/g;

const iban = detectorOf({
  kind: 'iban',
  replacement: '[IBAN]',
  clues: [new RegExp(`[A-Za-z][A-Za-z]\\d\\d${'[ \\xa0-]?[A-Za-z\\d]'.repeat(4)}`)],
  candidate: new RegExp(`(?=[A-Za-z]{2}\\d\\d)${notAfter('A-Za-z\\d')}.{4}(?:[ \\u00a0-]?[A-Za-z\\d]){11,30}`, 'g'),
  openFrom(text) {
    OPEN_IBAN.lastIndex = Math.max(text.length - 70, 0);
    return OPEN_IBAN.exec(text)?.index ?? text.length;
  },
  check({ index, 0: found }): Match | undefined {
    let left = IBAN_LENGTHS.get(found.slice(0, 2).toUpperCase());
    if (left === undefined) return undefined;
    let [end, rest] = [4, 0];
    for (left -= 4; left > 0 && end < found.length; end++) {
      const value = valueAt(found, end);
      if (value === undefined) continue;
      rest = append(rest, value);
      left--;
    }
    if (left > 0 || valueAt(found, end) !== undefined) return undefined;
    for (let at = 0; at < 4; at++) rest = append(rest, valueAt(found, at) as number);
    return rest === 1 ? { start: index, end: index + end } : undefined;
  },
});

/** Returns a digit's value, or 10 to 35 for a letter. */
function valueAt(text: string, at: number): number | undefined {
  if (isDigit(text, at)) return text.charCodeAt(at) - 0x30;
  const letter = (text.charCodeAt(at) | 0x20) - 0x61;
  return letter >= 0 && letter < 26 ? letter + 10 : undefined;
}

function append(rest: number, value: number): number {
  return (rest * (value > 9 ? 100 : 10) + value) % 97;
}

export const PERSONAL_DATA: readonly Detector[] = [iban, card, email, phone];
