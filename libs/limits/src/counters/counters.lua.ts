import {
  LEASE_MS,
  PACE_BURST,
  SLOT_WAIT_MS,
  SMALL_PART_SHARE,
  SMALL_PART_SPAN,
  WINDOW_PARTS,
  type CounterKind,
} from './counter';

/** A replica can learn what became of a batch whose reply was lost for this long after the batch ran. */
const RECEIPT_TTL_MS = 60_000;

/** A request that ended this long before a window was restored from the ledger is assumed to be in that history. */
const LEDGER_LAG_MS = 1000;

const [WINDOW, PACE, BUDGET] = [1, 2, 3];

/** The script's number for each kind of counter. Slots are a budget of which nothing is ever spent. */
export const KIND_CODES: Readonly<Record<CounterKind, number>> = {
  window: WINDOW,
  pace: PACE,
  slots: BUDGET,
  budget: BUDGET,
};

/** The script's number for each unconditional change to a counter. The script explains their arguments. */
export const CHANGE_CODES = { add: 1, addLate: 2, refund: 3, refundSince: 4, restore: 5, hold: 6 } as const;

/** The cells with which every counter starts, as offsets from its position. The first cell is the counter's code. */
const [SIZE, EXPIRY, BASE, RESTORED_AT, ENTRIES] = [1, 2, 3, 4, 5];

/**
 * Runs one batch of changes and reservations, as `CounterBatch` encodes it. `KEYS` are the replica's receipt, and then
 * one record for each account or target, so a batch costs one read in all and one write for each record that it changes.
 * Every key that the script writes expires. The tallies have the same arithmetic, and one test suite runs against both.
 *
 * A record is a list of doubles, because every table and string costs Lua far more than arithmetic does. It holds its
 * counters one after another. Each has a header, and then entries of three numbers:
 *
 * | Kind   | Base                                            | Entries                                               |
 * | ------ | ----------------------------------------------- | ----------------------------------------------------- |
 * | window | The total                                       | Each part's amount, first use and last use            |
 * | pace   | When the rate catches up with what was granted  | None                                                  |
 * | budget | The amount spent                                | Each replica's holding, its id and its lease's end    |
 */
export const COUNTERS_SCRIPT = `
local pack, read, floor, rep = struct.pack, struct.unpack, math.floor, string.rep
local input = ARGV[1]
local sequence, replica, now, changeCount, reservationCount, from = read('<ddddd', input)
local stored = redis.call('MGET', unpack(KEYS))
if stored[1] and read('<d', stored[1]) >= sequence then return stored[1] end
if now == 0 then
  local time = redis.call('TIME')
  now = time[1] * 1000 + floor(time[2] / 1000)
end
local records, changed = {}, {}

local function remove(r, at, first, count)
  r[at + ${SIZE}] = r[at + ${SIZE}] - count
  for i = first, #r do r[i] = r[i + count] end
end

local function append(r, at, a, b, c)
  local first = at + r[at + ${SIZE}]
  local size = #r
  r[size + 1] = 0; r[size + 2] = 0; r[size + 3] = 0
  for i = size, first, -1 do r[i + 3] = r[i] end
  r[first], r[first + 1], r[first + 2], r[at + ${SIZE}] = a, b, c, r[at + ${SIZE}] + 3
end

-- Returns a counter's record and position, after dropping whatever has expired from the counter.
local function find(key, code, kind, windowMs, least)
  local r = records[key]
  if not r then
    local bytes = stored[key]
    r = bytes and { read('<' .. rep('d', #bytes / 8), bytes) } or { 0 }
    r[#r] = nil
    records[key] = r
    local at = 1
    while r[at] do
      if r[at + ${EXPIRY}] <= now then remove(r, at, at, r[at + ${SIZE}]) else at = at + r[at + ${SIZE}] end
    end
  end
  local at = 1
  while r[at] ~= code do
    if r[at] then at = at + r[at + ${SIZE}] else
      r[at] = code; r[at + ${SIZE}] = ${ENTRIES}; r[at + ${EXPIRY}] = 0; r[at + ${BASE}] = 0; r[at + ${RESTORED_AT}] = 0
    end
  end
  local entry, last = at + ${ENTRIES}, at + r[at + ${SIZE}] - 3
  if kind == ${WINDOW} then
    while entry <= last and r[entry + 2] + windowMs <= now do
      r[at + ${BASE}], entry = r[at + ${BASE}] - r[entry], entry + 3
    end
    if entry > at + ${ENTRIES} then remove(r, at, at + ${ENTRIES}, entry - at - ${ENTRIES}) end
  elseif kind == ${BUDGET} then
    if r[at + ${BASE}] < least then r[at + ${BASE}] = least end
    for i = last, entry, -3 do if r[i + 2] <= now then remove(r, at, i, 3) end end
  end
  return r, at
end

-- Counts an amount. For a budget, \`isTotal\` makes the amount replace this replica's holding.
local function take(r, at, kind, windowMs, limit, amount, isTotal)
  local last = at + r[at + ${SIZE}] - 3
  if kind == ${WINDOW} then
    if amount == 0 then return end
    r[at + ${BASE}] = r[at + ${BASE}] + amount
    if last >= at + ${ENTRIES} and (
      (r[last] + amount <= limit * ${SMALL_PART_SHARE} and now - r[last + 1] < windowMs * ${SMALL_PART_SPAN})
      or floor(r[last + 2] * ${WINDOW_PARTS} / windowMs) == floor(now * ${WINDOW_PARTS} / windowMs)
    ) then
      r[last], r[last + 2] = r[last] + amount, math.max(r[last + 2], now)
    else append(r, at, amount, now, now) end
  elseif kind == ${BUDGET} then
    for i = at + ${ENTRIES}, last, 3 do
      if r[i + 1] == replica then
        r[i], r[i + 2] = (isTotal and 0 or r[i]) + amount, now + ${LEASE_MS}
        return
      end
    end
    if amount > 0 then append(r, at, amount, replica, now + ${LEASE_MS}) end
  else
    r[at + ${BASE}] = math.max(r[at + ${BASE}], now) + amount * windowMs / limit
  end
end

for _ = 1, changeCount do
  local key, code, kind, windowMs, idleMs, least, limit, change, a, b
  key, code, kind, windowMs, idleMs, least, limit, change, a, b, from = read('<dddddddddd', input, from)
  local r, at = find(key, code, kind, windowMs, least)
  if change == ${CHANGE_CODES.hold} then
    -- This replica now holds a in all, which corrects any count that Valkey has lost. It has spent b more.
    take(r, at, kind, windowMs, limit, a, true)
    r[at + ${BASE}] = r[at + ${BASE}] + b
  elseif change == ${CHANGE_CODES.refund} then
    -- Gives back a, which was taken at the time b.
    for i = at + r[at + ${SIZE}] - 3, at + ${ENTRIES}, -3 do
      if r[i + 1] <= b then
        if a > r[i] then a = r[i] end
        r[i], r[at + ${BASE}] = r[i] - a, r[at + ${BASE}] - a
        break
      end
    end
  elseif change == ${CHANGE_CODES.add} then
    take(r, at, kind, windowMs, limit, a)
  elseif change == ${CHANGE_CODES.addLate} then
    -- Adds a, which ended b milliseconds ago during an outage, unless a history from the ledger already includes it.
    if now - b > r[at + ${RESTORED_AT}] - ${LEDGER_LAG_MS} then take(r, at, kind, windowMs, limit, a) end
  elseif change == ${CHANGE_CODES.refundSince} then
    -- Gives back a from the parts of the last b milliseconds.
    for i = at + ${ENTRIES}, at + r[at + ${SIZE}] - 3, 3 do
      local given = r[i + 2] >= now - b and math.min(a, r[i]) or 0
      a, r[i], r[at + ${BASE}] = a - given, r[i] - given, r[at + ${BASE}] - given
    end
  elseif r[at + ${BASE}] == 0 or r[at + ${BASE}] < a then
    -- Restores a window that holds less than a, from the list of past uses in ARGV[b].
    remove(r, at, at + ${ENTRIES}, r[at + ${SIZE}] - ${ENTRIES})
    r[at + ${BASE}], r[at + ${RESTORED_AT}] = 0, now
    for _, use in ipairs(cjson.decode(ARGV[b])) do
      append(r, at, use.amount, now - use.agoMs, now - use.agoMs)
      r[at + ${BASE}] = r[at + ${BASE}] + use.amount
    end
  end
  r[at + ${EXPIRY}], changed[key] = (kind == ${PACE} and math.max(r[at + ${BASE}], now) or now) + idleMs, true
end

-- Each counter's reading is its wait, its use, and then the time until it resets or, for a budget, the amount spent.
local verdicts, readings, steps = {}, {}, {}
for reservation = 1, reservationCount do
  local size, isCheck
  size, isCheck, from = read('<dd', input, from)
  local isAdmitted = true
  for i = 0, size - 1 do
    local key, code, kind, windowMs, idleMs, least, limit, amount
    key, code, kind, windowMs, idleMs, least, limit, amount, from = read('<dddddddd', input, from)
    local r, at = find(key, code, kind, windowMs, least)
    local used, waitMs, last = r[at + ${BASE}], 0, at + r[at + ${SIZE}] - 3
    if kind == ${WINDOW} then
      local excess = used + amount - limit
      if excess > 0 then
        waitMs = windowMs
        for part = at + ${ENTRIES}, last, 3 do
          excess = excess - r[part]
          if excess <= 0 then waitMs = r[part + 2] + windowMs - now break end
        end
      end
    elseif kind == ${BUDGET} then
      for holder = at + ${ENTRIES}, last, 3 do used = used + r[holder] end
      if amount > 0 and used + amount > limit then waitMs = ${SLOT_WAIT_MS} end
    else
      waitMs = math.max(floor(used - now - windowMs * ${PACE_BURST}) + 1, 0)
    end
    if waitMs > 0 then isAdmitted = false end
    local s = 9 * i
    steps[s + 1] = key; steps[s + 2] = code; steps[s + 3] = kind; steps[s + 4] = windowMs; steps[s + 5] = idleMs
    steps[s + 6] = limit; steps[s + 7] = amount; steps[s + 8] = used; steps[s + 9] = waitMs
  end
  for i = 0, size - 1 do
    local s = 9 * i
    local key, code, kind, windowMs, used = steps[s + 1], steps[s + 2], steps[s + 3], steps[s + 4], steps[s + 8]
    local r, at = records[key], 1
    while r[at] ~= code do at = at + r[at + ${SIZE}] end
    if isAdmitted and isCheck == 0 then
      take(r, at, kind, windowMs, steps[s + 6], steps[s + 7])
      used = used + steps[s + 7]
      r[at + ${EXPIRY}], changed[key] = (kind == ${PACE} and r[at + ${BASE}] or now) + steps[s + 5], true
    end
    local more = r[at + ${BASE}]
    if kind == ${WINDOW} then
      more = r[at + ${SIZE}] > ${ENTRIES} and r[at + r[at + ${SIZE}] - 1] + windowMs - now or 0
    elseif kind == ${PACE} then
      more = math.max(math.ceil(more - now), 0)
      used = more
    end
    steps[3 * i + 1], steps[3 * i + 2], steps[3 * i + 3] = steps[s + 9], used, more
  end
  readings[reservation] = pack('<' .. rep('d', 3 * size), unpack(steps, 1, 3 * size))
  verdicts[reservation] = isAdmitted and '1' or '0'
end

local receipt = pack('<ddd', sequence, now, changeCount + reservationCount) .. table.concat(verdicts)
redis.call('SET', KEYS[1], receipt, 'PX', '${RECEIPT_TTL_MS}')
local ttlTexts = {}
for key in pairs(changed) do
  local r, at, expiry = records[key], 1, now
  while r[at] do
    if r[at + ${EXPIRY}] > expiry then expiry = r[at + ${EXPIRY}] end
    at = at + r[at + ${SIZE}]
  end
  local ttl = ttlTexts[expiry] or string.format('%d', expiry - now + 1)
  ttlTexts[expiry] = ttl
  redis.call('SET', KEYS[key], pack('<' .. rep('d', at - 1), unpack(r, 1, at - 1)), 'PX', ttl)
end
return receipt .. table.concat(readings)
`;
