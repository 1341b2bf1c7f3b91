import { CONTEXT, detectorOf, notAfter, trailingRun, whole, type Detector, type Match } from './detector';

const replacement = '[SECRET]';

/**
 * Tokens, by the prefixes that their issuers give them. The preceding character is checked after the prefix, which
 * makes the search much faster.
 */
const TOKENS = [
  ['sk-', '[\\w-]{20,512}'],
  ['[sr]k_live_', '\\w{16,256}'],
  ['[sr]k_test_', '\\w{16,256}'],
  ['whsec_', '[\\w+/=]{24,256}'],
  ['A[KS]IA', '[A-Z\\d]{16}(?![A-Za-z\\d])'],
  ['gh[pousr]_', '\\w{20,256}'],
  ['github_pat_', '\\w{22,256}'],
  ['glpat-', '[\\w-]{20,256}'],
  ['xox[abeprs]-', '[\\w-]{10,256}'],
  ['xapp-', '[\\w-]{10,256}'],
  ['AIza', '[\\w-]{30,64}'],
  ['ya29\\.', '[\\w.-]{20,2048}'],
  ['hf_', '[A-Za-z\\d]{30,256}'],
  ['npm_', '[A-Za-z\\d]{30,256}'],
  ['gsk_', '[A-Za-z\\d]{30,256}'],
  ['xai-', '[A-Za-z\\d]{30,256}'],
  ['pypi-', '[\\w-]{50,1024}'],
  ['SG\\.', '[\\w-]{16,64}\\.[\\w-]{16,64}'],
  ['eyJ', '[\\w-]{8,1024}\\.eyJ[\\w-]{4,6000}\\.[\\w-]{0,1024}'],
] as const;

const token = detectorOf({
  kind: 'token',
  replacement,
  clues: TOKENS.map(([prefix]) => new RegExp(prefix)),
  candidate: new RegExp(
    TOKENS.map(([prefix, rest]) => `${prefix}(?<=${notAfter('\\w-')}${prefix})${rest}`).join('|'),
    'g',
  ),
  openFrom: trailingRun(/[\w.+/=-]/, 8100),
  // Lower-case words joined by dashes are a name, and not a key.
  check: (found) => (/^sk(?:-[a-z]{1,15})+$/.test(found[0]) ? undefined : whole(found)),
});

const LABEL =
  /(?:\bbearer |(?:(?:api|access|secret|private|account)[_ -]?key|secret|token|password)\\?["']? ?[:=] ?\\?["']?)$/i;

/** Matches an identifier in source code, such as `load_access_token_v2`. */
const IDENTIFIER = /^[A-Za-z]{1,15}\d{0,3}(?:[_/-][A-Za-z]{1,15}\d{0,3})+$/;

/** Detects any long word with letters and digits that follows a label such as `password:`. */
const labelled = detectorOf({
  kind: 'credential',
  replacement,
  clues: [...['key', 'secret', 'token', 'password'].map((word) => `${word}["']? ?[:=] ?["']?`), 'bearer '].map(
    (label) => new RegExp(`${label}[A-Za-z_+/-]*\\d`, 'i'),
  ),
  candidate: /(?<=[ :="'])[\w+/-]{16,512}={0,2}/g,
  openFrom: trailingRun(/[\w+/=-]/, 520),
  check(found, text) {
    const isRandom = /\d/.test(found[0]) && /[A-Za-z]/.test(found[0]) && !IDENTIFIER.test(found[0]);
    return isRandom && LABEL.test(text.slice(Math.max(found.index - CONTEXT, 0), found.index))
      ? whole(found)
      : undefined;
  },
});

const urlPassword = detectorOf({
  kind: 'credential',
  replacement,
  clues: [/:\/\/[\w.%~+-]*:/],
  candidate: /(:\/\/[\w.%~+-]{0,64}:)([\w!#$%&()*+,.:;=?^~-]{1,128})@/g,
  openFrom: trailingRun(/[!-~]/, 200),
  check: ({ index, 1: user = '', 2: password = '' }): Match | undefined =>
    /^[$*]/.test(password) ? undefined : { start: index + user.length, end: index + user.length + password.length },
});

const BEGIN = '-----BEGIN';
const MAX_KEY_LENGTH = 13_000;
const OPEN_KEY = /^-----BEGIN[A-Z\d ]{0,50}(?:-{1,5}(?:[\w\s+/=:,\\]|-(?!-))*(?:-{1,5}(?:E[A-Z\d ]{0,50}-{0,4})?)?)?$/;
const openDashes = trailingRun(/[-BEGIN]/, BEGIN.length);

const privateKey = detectorOf({
  kind: 'private_key',
  replacement,
  clues: [/-BEGIN /],
  candidate:
    /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,\\]|-(?!-)){0,12800}(-----END [A-Z\d ]{1,45}-----)?/g,
  openFrom(text) {
    const start = text.lastIndexOf(BEGIN);
    const isOpen = start !== -1 && text.length - start < MAX_KEY_LENGTH && OPEN_KEY.test(text.slice(start));
    return Math.min(isOpen ? start : text.length, openDashes(text));
  },
  // A truncated key has no END line. A mere mention of a key has no base64 either.
  check(found) {
    if (found[1] !== undefined) return whole(found);
    const last = [...found[0].matchAll(/[A-Za-z\d+/=]{20,}/g)].at(-1);
    return last && { start: found.index, end: found.index + last.index + last[0].length };
  },
});

export const SECRETS: readonly Detector[] = [privateKey, token, labelled, urlPassword];
