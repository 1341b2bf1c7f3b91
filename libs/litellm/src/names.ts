export const SWITCH = 'SLUICE_LITELLM';
export const ACKNOWLEDGE = 'SLUICE_LITELLM_ACKNOWLEDGE';

/** The part of a file of ours that holds what only LiteLLM's routes need. */
export const SECTION = 'x-litellm';

/** The release of LiteLLM that the tests compare with, for scripts that read a version. */
export const LITELLM_VERSION = '1.82.6+sluice';
