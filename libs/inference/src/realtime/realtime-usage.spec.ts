import { readTranscriptionUsage } from './realtime-usage';

test('the input of a transcription is audio, unless its usage says otherwise', () => {
  const counts = { type: 'tokens', input_tokens: 20, output_tokens: 3 };
  expect(readTranscriptionUsage(counts)).toMatchObject({ input: 20, media: { audioInput: 20 } });
  const detailed = { ...counts, input_token_details: { text_tokens: 5, audio_tokens: 15 } };
  expect(readTranscriptionUsage(detailed)).toMatchObject({ input: 20, media: { audioInput: 15 } });
});
