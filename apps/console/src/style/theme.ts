import { createTheme, type CSSVariablesResolver } from '@mantine/core';

const small = { defaultProps: { size: 'xs' } };

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  fontFamilyMonospace: "'JetBrains Mono Variable', ui-monospace, monospace",
  fontSizes: { xs: '0.8125rem', sm: '0.8125rem', md: '0.8125rem', lg: '0.9375rem', xl: '1.25rem' },
  primaryColor: 'blue',
  primaryShade: 7,
  defaultRadius: 6,
  cursorType: 'pointer',
  respectReducedMotion: true,
  colors: {
    blue: [
      '#eef4ff',
      '#dbe7fe',
      '#bcd2fd',
      '#93b6fb',
      '#7aa7f9',
      '#4c86f0',
      '#3673e6',
      '#2563d9',
      '#1e53b8',
      '#1b4594',
    ],
    dark: [
      '#e6e7ea',
      '#b9bcc4',
      '#9a9ea8',
      '#6b6f7a',
      '#32353c',
      '#24262c',
      '#1a1c20',
      '#141518',
      '#0e0f11',
      '#09090b',
    ],
  },
  components: {
    Autocomplete: small,
    Button: { defaultProps: { size: 'xs', fw: 500 } },
    Checkbox: small,
    NativeSelect: small,
    PasswordInput: small,
    SegmentedControl: { defaultProps: { size: 'xs', withItemsBorders: false, transitionDuration: 0 } },
    Switch: { defaultProps: { size: 'xs', withThumbIndicator: false } },
    TagsInput: small,
    TextInput: small,
    Textarea: small,
    InputWrapper: { defaultProps: { inputWrapperOrder: ['label', 'input', 'description', 'error'] } },
    Modal: {
      defaultProps: {
        closeButtonProps: { 'aria-label': 'Close' },
        padding: 'lg',
        overlayProps: { backgroundOpacity: 0.4 },
        transitionProps: { duration: 0 },
      },
    },
  },
});

/** Overrides for Mantine's default greys and red, which have too little contrast. */
const shared = {
  '--mantine-color-dimmed': 'var(--dim)',
  '--mantine-color-placeholder': 'var(--dim)',
  '--mantine-color-error': 'var(--bad)',
  '--mantine-color-text': 'var(--text)',
  '--mantine-color-anchor': 'var(--link)',
  '--mantine-color-default-border': 'var(--edge)',
  '--mantine-color-red-filled': '#c92a2a',
  '--mantine-color-red-filled-hover': '#b02525',
};

export const variables: CSSVariablesResolver = () => ({ variables: {}, light: shared, dark: shared });
