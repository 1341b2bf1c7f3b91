/** The release of LiteLLM that the tests compare with, for scripts that read a version. */
export const LITELLM_VERSION = '1.82.6+sluice';
