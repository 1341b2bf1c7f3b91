export function wholeNumber(name, fallback) {
  const text = __ENV[name];
  if (!text) return fallback;
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`${name}: expected a whole number above zero, not "${text}"`);
  return Number(text);
}

export function seconds(name, fallback) {
  const text = __ENV[name];
  if (!text) return fallback;
  const [, amount, unit] = /^(\d+(?:\.\d+)?)(s|m)$/.exec(text) ?? [];
  if (!(amount >= 1)) throw new Error(`${name}: expected a duration of at least 1s, such as 30s or 2m, not "${text}"`);
  return amount * { s: 1, m: 60 }[unit];
}

/** Returns the comma-separated values of an environment variable, each of which must be in `known`. */
export function choices(name, known, fallback) {
  const chosen = __ENV[name] ? __ENV[name].split(',').map((word) => word.trim()) : fallback;
  const unknown = chosen.find((word) => !known.includes(word));
  if (unknown !== undefined) throw new Error(`${name}: expected one of ${known.join(', ')}, not "${unknown}"`);
  return [...new Set(chosen)];
}
