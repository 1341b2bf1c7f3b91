/** LiteLLM's name for each of Sluice's token rates. LiteLLM gives dollars for one token. */
export const LITELLM_RATE_NAMES = {
  input: 'input_cost_per_token',
  output: 'output_cost_per_token',
  reasoning: 'output_cost_per_reasoning_token',
  cache_read: 'cache_read_input_token_cost',
  cache_write: 'cache_creation_input_token_cost',
  cache_write_hour: 'cache_creation_input_token_cost_above_1hr',
  audio_input: 'input_cost_per_audio_token',
  audio_output: 'output_cost_per_audio_token',
  audio_cache_read: 'cache_read_input_audio_token_cost',
  image_input: 'input_cost_per_image_token',
  image_output: 'output_cost_per_image_token',
  video_input: 'input_cost_per_video_token',
  video_output: 'output_cost_per_video_token',
};
