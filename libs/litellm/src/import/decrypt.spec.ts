import { decrypt, looksEncrypted } from './decrypt';

// PyNaCl and Python's cryptography made these under the key `sk-salt`.
test.each([
  ['openai/gpt-4o', '5d76oNnkN8KR-6iPpZK_EKzpHmAx7ycsnK53uXMgWdFKuTc13rZCYnRoT3nn4Psumgr1KZU='],
  [
    'é'.repeat(60),
    'FrX2R0gCHTnSYA0EstgSo0gGhiRhgL4BhjHu6OpdHRV81UYgFNPy2NbAh2aQFoPCG/wQmidpJDc7FHn/AizEVqMupQLAQopiUAbMvRqv2HXrUQnM03N+wSd1ipBbd+m3Mnr0ZdTvgBOajr9h3wM5cRsoTxk5WllU5up5mdbHBIC8MArqM8sKCgkbPOkXcEPMv6prBkh4S/VQBHRd9oOHZw==',
  ],
  ['', 'aad_sF2FEqPHu6zpUqLhGBHfac3Wf6yoXykZRWrsy44h_F1AgbemnQ=='],
  ['sk-newer', 'v2:gcm:xX3hWgyxMpwnGwfFssAe0FikmqhcC2N_ulXbzM3sSMTQH4Ce'],
])('%j is decrypted only with its key', (text, value) => {
  expect([looksEncrypted(value), looksEncrypted(text)]).toEqual([true, false]);
  expect([decrypt(value, 'sk-salt'), decrypt(value, 'sk-other')]).toEqual([text, undefined]);
});
