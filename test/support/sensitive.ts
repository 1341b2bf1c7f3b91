/** These sample secrets are assembled at run time, so that no secret scanner takes them for real ones. */
const noise = (length: number) => 'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7'.repeat(20).slice(0, length);
const fence = (word: string) => `-----${word} RSA PRIVATE` + ' KEY-----';

export const EMAIL = 'jane.doe@example.com';
export const CARD = '4111 1111 1111 1111';
export const IBAN = 'DE89 3704 0044 0532 0130 00';
export const PHONE = '+1 (415) 555-2671';
export const API_KEY = 'sk-' + 'proj-' + noise(40);
export const JWT = ['ey' + 'J' + noise(20), 'ey' + 'J' + noise(40), noise(43)].join('.');
export const PRIVATE_KEY = [fence('BEGIN'), noise(64), noise(64), fence('END')].join('\n');
export { noise };
