export const SWITCH = 'SLUICE_LITELLM';
export const ACKNOWLEDGE = 'SLUICE_LITELLM_ACKNOWLEDGE';

/** The section of a Sluice config file that holds the settings which only LiteLLM's routes need. */
export const SECTION = 'x-litellm';

/** The version reported to scripts that read one. It names the LiteLLM release that the tests compare Sluice with. */
export const LITELLM_VERSION = '1.82.6+sluice';
