import { LEASE_MS, PACE_BURST, SMALL_PART_SHARE, SMALL_PART_SPAN, WINDOW_PARTS } from './counter';

/** A replica can learn what became of a batch whose reply was lost for this long after the batch ran. */
const RECEIPT_TTL_MS = 60_000;

/** An absurd token count from a provider could otherwise give a pace an expiry that Valkey refuses. */
const MAX_TTL_MS = 2 ** 40;

/** A request that ended this long before a window was restored from the ledger is assumed to be in that history. */
const LEDGER_LAG_MS = 1000;

/**
 * What a step does to its record. `time` is an argument of the step.
 *
 * - `reserve` counts the amounts if every step of the reservation has room, and `check` only tells whether it would.
 * - `settle` adds the requests and the tokens. A negative amount is a refund of what was reserved at `time`. The slots
 *   and the cost replace this replica's holding, which also corrects any count that Valkey has lost.
 * - `settleLate` is for a request that Valkey never admitted, and that ended `time` milliseconds ago.
 * - `edit` applies the `WindowEdit` in `ARGV[time]`.
 */
export const ACTIONS = { reserve: 1, check: 2, settle: 3, settleLate: 4, edit: 5 } as const;

/** The number of doubles in a record's head, in a step, and in the reading that a step of a reservation returns. */
const HEAD = 17;
const STEP = 17;
export const READING = 8;

const format = (doubles: number): string => `'<${'d'.repeat(doubles)}'`;

/** The slow path, for expiry, edits and refusals. It works on a record as tables, which cost far more than numbers do. */
const AS_TABLES = `
local function decode(bytes)
  local head, holders, parts = { read(${format(HEAD)}, bytes) }, {}, {}
  for from = ${8 * HEAD + 1}, #bytes, 32 do
    local list = #holders < head[15] and holders or parts
    list[#list + 1] = { read('<dddd', bytes, from) }
  end
  if head[12] > 0 then parts[#parts + 1] = { head[9], head[10], head[11], head[12] } end
  return head, holders, parts
end

-- Leaves out what has expired, and works out the totals and the time of the next expiry.
local function encode(head, holders, parts, windowMs, isPace)
  local pieces, open = { '' }, { 0, 0, 0, 0 }
  if not isPace then head[1], head[2] = 0, 0 end
  head[3], head[4], head[13], head[15] = 0, 0, math.huge, 0
  for _, holder in ipairs(holders) do
    if holder[4] > now then
      head[3], head[4], head[13], head[15] = head[3] + holder[2], head[4] + holder[3], math.min(head[13], holder[4]), head[15] + 1
      pieces[#pieces + 1] = pack('<dddd', unpack(holder, 1, 4))
    end
  end
  for _, part in ipairs(parts) do
    if part[4] + windowMs > now then
      head[1], head[2], head[13] = head[1] + part[1], head[2] + part[2], math.min(head[13], part[4] + windowMs)
      if open[4] > 0 then pieces[#pieces + 1] = pack('<dddd', unpack(open, 1, 4)) end
      open = part
    end
  end
  head[9], head[10], head[11], head[12] = unpack(open, 1, 4)
  pieces[1] = pack(${format(HEAD)}, unpack(head, 1, ${HEAD}))
  return table.concat(pieces)
end

local function edit(head, parts, change)
  local lane, history, refund = change.unit == 'requests' and 1 or 2, change.history, change.refund
  if history and (head[lane] == 0 or head[lane] < history.atLeast) then
    for _, part in ipairs(parts) do part[lane] = 0 end
    for _, use in ipairs(history.uses) do
      parts[#parts + 1] = { 0, 0, now - use.agoMs, now - use.agoMs }
      parts[#parts][lane] = use.amount
    end
    table.sort(parts, function(a, b) return a[4] < b[4] end)
    head[15 + lane] = now
  end
  local owed = refund and refund.amount or 0
  for _, part in ipairs(parts) do
    local given = owed > 0 and part[4] >= now - refund.agoMs and math.min(owed, part[lane]) or 0
    owed, part[lane] = owed - given, part[lane] - given
  end
end

-- Returns the time until enough of a window has expired. The lane is 1 for requests and 2 for tokens.
local function waitFor(bytes, lane, excess, windowMs)
  for _, part in ipairs((select(3, decode(bytes)))) do
    excess = excess - part[lane]
    if excess <= 0 then return part[4] + windowMs - now end
  end
  return windowMs
end`;

/** Runs one step. Returns the record's index, its new bytes and expiry, whether it had room, and its reading. */
const RUN_STEP = `
local function step(from)
  local key, action, windowMs, isPace, idleMs, time, code, least, spend,
    requestLimit, tokenLimit, slotLimit, costLimit, addRequests, addTokens, addSlots, addCost = read(${format(STEP)}, input, from)
  local bytes = records[key] or EMPTY
  isPace = isPace == 1
  if action == ${ACTIONS.edit} or read('<d', bytes, 97) <= now then
    local head, holders, parts = decode(bytes)
    bytes = encode(head, holders, parts, windowMs, isPace)
    if action == ${ACTIONS.edit} then
      edit(head, parts, cjson.decode(ARGV[time]))
      bytes = encode(head, holders, parts, windowMs, isPace)
    end
  end
  local requests, tokens, slots, held, spent, ownCode, otherSpent, otherCode, partRequests, partTokens, first, last,
    nextExpiry, expiry, holderCount, requestsRestoredAt, tokensRestoredAt = read(${format(HEAD)}, bytes)
  local tail, partsAt = sub(bytes, ${8 * HEAD + 1}), 32 * holderCount + 1

  -- Replicas can disagree for a moment on a budget's period, so the spend of the previous one is kept too.
  if code ~= 0 then
    if code ~= ownCode then
      spent, ownCode, otherSpent, otherCode = code == otherCode and otherSpent or 0, code, spent, ownCode
    end
    if spent < least then spent = least end
  end

  local hasRoom, reading = true, nil
  if action <= ${ACTIONS.check} then
    local requestWait, tokenWait = 0, 0
    if isPace then
      local function wait(due) return math.max(floor(due - now - windowMs * ${PACE_BURST}) + 1, 0) end
      if requestLimit < math.huge then requestWait = wait(requests) end
      if tokenLimit < math.huge then tokenWait = wait(tokens) end
    else
      if requests + addRequests > requestLimit then requestWait = waitFor(bytes, 1, requests + addRequests - requestLimit, windowMs) end
      if tokens + addTokens > tokenLimit then tokenWait = waitFor(bytes, 2, tokens + addTokens - tokenLimit, windowMs) end
    end
    hasRoom = requestWait + tokenWait == 0 and slots + addSlots <= slotLimit
      and (addCost == 0 or spent + held + addCost <= costLimit)
    reading = pack(${format(READING)}, requests, tokens, requestWait, tokenWait, last, slots, held, spent)
  elseif action == ${ACTIONS.settleLate} then
    if now - time <= requestsRestoredAt - ${LEDGER_LAG_MS} then addRequests = 0 end
    if now - time <= tokensRestoredAt - ${LEDGER_LAG_MS} then addTokens = 0 end
  end

  if isPace then
    if addRequests ~= 0 then requests = math.max(requests, now) + addRequests * windowMs / requestLimit end
    if addTokens ~= 0 then tokens = math.max(tokens, now) + addTokens * windowMs / tokenLimit end
    expiry = math.max(expiry, math.ceil(math.max(requests, tokens)) + 1)
  else
    if addRequests < 0 or addTokens < 0 then
      local at, inRequests, inTokens, began, ended = #tail + 1, partRequests, partTokens, first, last
      while began > time and at > partsAt do
        at = at - 32
        inRequests, inTokens, began, ended = read('<dddd', tail, at)
      end
      if began <= time and time <= ended then
        local lessRequests, lessTokens = min(max(-addRequests, 0), inRequests), min(max(-addTokens, 0), inTokens)
        requests, tokens = requests - lessRequests, tokens - lessTokens
        inRequests, inTokens = inRequests - lessRequests, inTokens - lessTokens
        if at > #tail then partRequests, partTokens = inRequests, inTokens
        else tail = sub(tail, 1, at - 1) .. pack('<dd', inRequests, inTokens) .. sub(tail, at + 16) end
      end
      if addRequests < 0 then addRequests = 0 end
      if addTokens < 0 then addTokens = 0 end
    end
    if addRequests + addTokens > 0 then
      local isSmall = now - first < windowMs * ${SMALL_PART_SPAN}
        and partRequests + addRequests <= requestLimit * ${SMALL_PART_SHARE} and partTokens + addTokens <= tokenLimit * ${SMALL_PART_SHARE}
      if not isSmall and floor(last * ${WINDOW_PARTS} / windowMs) ~= floor(now * ${WINDOW_PARTS} / windowMs) then
        if last > 0 then tail = tail .. pack('<dddd', partRequests, partTokens, first, last) end
        partRequests, partTokens, first = 0, 0, now
        if nextExpiry > now + windowMs then nextExpiry = now + windowMs end
      end
      requests, tokens = requests + addRequests, tokens + addTokens
      partRequests, partTokens = partRequests + addRequests, partTokens + addTokens
      if last < now then last = now end
    end
  end

  local holder = ''
  if action ~= ${ACTIONS.edit} and holderCount + addSlots + addCost > 0 then
    local at = find(tail, replicaBytes, 1, true)
    if at and at < partsAt then
      local ownSlots, ownCost = read('<dd', tail, at + 8)
      slots, held, holderCount = slots - ownSlots, held - ownCost, holderCount - 1
      tail = at == 1 and sub(tail, 33) or sub(tail, 1, at - 1) .. sub(tail, at + 32)
      if action <= ${ACTIONS.check} then addSlots, addCost = addSlots + ownSlots, addCost + ownCost end
    end
    if addSlots + addCost > 0 then
      slots, held, holderCount = slots + addSlots, held + addCost, holderCount + 1
      holder = pack('<dddd', replica, addSlots, addCost, now + ${LEASE_MS})
      if nextExpiry > now + ${LEASE_MS} then nextExpiry = now + ${LEASE_MS} end
    end
  end

  if expiry < now + idleMs then expiry = now + idleMs end
  bytes = pack(${format(HEAD)}, requests, tokens, slots, held, spent + spend, ownCode, otherSpent, otherCode, partRequests, partTokens,
    first, last, nextExpiry, expiry, holderCount, requestsRestoredAt, tokensRestoredAt) .. holder .. tail
  return key, bytes, expiry, hasRoom, reading
end`;

/**
 * Runs one batch of changes and reservations, as `CounterBatch` encodes it. `KEYS` are the replica's receipt and then the
 * records, so a batch costs one read in all and one write for each record that it changes. Every key that the script
 * writes expires. The tallies have the same arithmetic, and one test suite runs against both.
 *
 * A record is a string of doubles with room for one window of requests and tokens, one concurrency limit and one budget:
 *
 * - The head has the totals, the window's newest part, and the time at which something next expires.
 * - Each replica with open reservations has a holder: its id, its slots, its cost and the end of its lease.
 * - Each older part of the window has its requests, its tokens, and the times of its first and last use.
 *
 * For a pace, the totals of requests and tokens are the times at which the steady rate catches up with what was granted.
 */
export const COUNTERS_SCRIPT = `
local pack, read, sub, find = struct.pack, struct.unpack, string.sub, string.find
local floor, min, max = math.floor, math.min, math.max
local input = ARGV[1]
local sequence, replica, now, changeCount, reservationCount, from = read('<ddddd', input)
local records = redis.call('MGET', unpack(KEYS))
if records[1] and read('<d', records[1]) >= sequence then return records[1] end
if now == 0 then
  local time = redis.call('TIME')
  now = time[1] * 1000 + floor(time[2] / 1000)
end
local replicaBytes, EMPTY = sub(input, 9, 16), string.rep('\\0', 96) .. pack('<ddddd', math.huge, 0, 0, 0, 0)
${AS_TABLES}
${RUN_STEP}

local expiries = {}
for _ = 1, changeCount do
  local key, bytes, expiry = step(from)
  records[key], expiries[key], from = bytes, expiry, from + ${8 * STEP}
end

local verdicts, readings, readingCount, steps = {}, {}, 0, {}
for reservation = 1, reservationCount do
  local size, action
  size, action, from = read('<dd', input, from)
  local isAdmitted = true
  for i = 1, 3 * size, 3 do
    local key, bytes, expiry, hasRoom, reading = step(from)
    isAdmitted, readingCount, from = isAdmitted and hasRoom, readingCount + 1, from + ${8 * STEP}
    readings[readingCount], steps[i], steps[i + 1], steps[i + 2] = reading, key, bytes, expiry
  end
  if isAdmitted and action == ${ACTIONS.reserve} then
    for i = 1, 3 * size, 3 do records[steps[i]], expiries[steps[i]] = steps[i + 1], steps[i + 2] end
  end
  verdicts[reservation] = isAdmitted and '1' or '0'
end

local receipt = pack('<ddd', sequence, now, changeCount + reservationCount) .. table.concat(verdicts)
local call, ttls = redis.call, {}
call('SET', KEYS[1], receipt, 'PX', '${RECEIPT_TTL_MS}')
for key, expiry in pairs(expiries) do
  ttls[expiry] = ttls[expiry] or string.format('%d', min(expiry - now, ${MAX_TTL_MS}))
  call('SET', KEYS[key], records[key], 'PX', ttls[expiry])
end
return receipt .. table.concat(readings)
`;
