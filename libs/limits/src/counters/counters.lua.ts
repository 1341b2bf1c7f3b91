import { LEASE_MS, PACE_BURST, SLOT_WAIT_MS, WINDOW_PARTS } from './counter';

/** How long a reservation's marker key is kept. Within this time, repeating a command for it changes nothing. */
const MARKER_TTL_MS = 60_000;

/** A request that ended this long before a window was restored from the ledger is assumed to be in that history. */
const LEDGER_LAG_MS = 1000;

/**
 * Every change to a shared counter is one run of this script. `KEYS` are the reservation's marker and then its
 * counters, and `ARGV[1]` is the JSON command that `ValkeyCounters` builds. Every key that the script writes expires.
 * `tallies.ts` has the same arithmetic, and one test suite runs against both.
 */
export const COUNTERS_SCRIPT = `
local command = cjson.decode(ARGV[1])
local now = command.now
if not now then
  local time = redis.call('TIME')
  now = time[1] * 1000 + math.floor(time[2] / 1000)
end

local window, slots, pace, budget = {}, {}, {}, {}
local kinds = { window = window, slots = slots, pace = pace, budget = budget }

-- Lua and cjson would keep only 14 digits.
local function whole(number) return string.format('%.0f', number) end

local function partOf(counter, time) return math.floor(time * ${WINDOW_PARTS} / counter.windowMs) end

-- A window is a list of { index, amount, last }. The last part of a history also has the time that it was restored.
function window.load(counter)
  local packed = redis.call('GET', counter.key)
  counter.parts, counter.total = {}, 0
  for _, part in ipairs(packed and cmsgpack.unpack(packed) or {}) do
    if part[3] + counter.windowMs > now then
      table.insert(counter.parts, part)
      counter.total = counter.total + part[2]
      counter.restoredAt = part[4] or counter.restoredAt
    end
  end
end

function window.save(counter)
  redis.call('SET', counter.key, cmsgpack.pack(counter.parts), 'PX', counter.idleMs or counter.windowMs + 1000)
end

function window.wait(counter)
  local excess = counter.total + counter.taken - counter.limit
  if excess <= 0 then return 0 end
  for _, part in ipairs(counter.parts) do
    excess = excess - part[2]
    if excess <= 0 then return part[3] + counter.windowMs - now end
  end
  return counter.windowMs
end

function window.read(counter)
  local last = counter.parts[#counter.parts]
  return counter.total, last and last[3] + counter.windowMs - now or 0
end

function window.take(counter, amount)
  if amount == 0 then return end
  local part = counter.parts[#counter.parts]
  if part and part[1] == partOf(counter, now) then
    part[2], part[3] = part[2] + amount, now
  else
    table.insert(counter.parts, { partOf(counter, now), amount, now })
  end
  counter.total = counter.total + amount
  window.save(counter)
end

function window.correct(counter, taken, takenAt)
  if counter.used >= taken then return window.take(counter, counter.used - taken) end
  for _, part in ipairs(counter.parts) do
    if part[1] == partOf(counter, takenAt) then
      part[2] = math.max(part[2] - (taken - counter.used), 0)
      return window.save(counter)
    end
  end
end

function window.edit(counter)
  local history, refund = command.history, command.refund
  if history and (counter.total == 0 or counter.total < history.atLeast) then
    counter.parts = {}
    for i, use in ipairs(history.uses) do
      counter.parts[i] = { partOf(counter, now - use.agoMs), use.amount, now - use.agoMs, i == #history.uses and now or nil }
    end
  end
  local owed = refund and refund.agoMs < counter.windowMs and refund.amount or 0
  for _, part in ipairs(counter.parts) do
    local given = owed > 0 and part[3] >= now - refund.agoMs and math.min(owed, part[2]) or 0
    owed, part[2] = owed - given, part[2] - given
  end
  window.save(counter)
  window.take(counter, command.add or 0)
end

-- Slots are a sorted set of reservation ids, each scored by the end of its lease.
function slots.load(counter) redis.call('ZREMRANGEBYSCORE', counter.key, '-inf', now) end
function slots.read(counter) return redis.call('ZCARD', counter.key), 0 end
function slots.wait(counter) return slots.read(counter) < counter.limit and 0 or ${SLOT_WAIT_MS} end
function slots.correct(counter) redis.call('ZREM', counter.key, command.id) end

function slots.take(counter)
  redis.call('ZADD', counter.key, now + ${LEASE_MS}, command.id)
  redis.call('PEXPIRE', counter.key, ${LEASE_MS})
end

-- A pace is stored as the time at which its steady rate catches up with all that has been granted.
function pace.load(counter) counter.due = tonumber(redis.call('GET', counter.key)) or 0 end
function pace.wait(counter) return math.max(math.floor(counter.due - now - counter.windowMs * ${PACE_BURST}) + 1, 0) end
function pace.correct(counter, taken) pace.take(counter, counter.used - taken) end

function pace.read(counter)
  local ahead = math.max(math.ceil(counter.due - now), 0)
  return ahead, ahead
end

function pace.take(counter, amount)
  counter.due = math.max(counter.due, now) + amount * counter.windowMs / counter.limit
  redis.call('SET', counter.key, string.format('%.17g', counter.due), 'PX', whole(pace.read(counter) + 1000))
end

-- A budget is a hash of the amount spent, the amount reserved, and "amount end-of-lease" for each open reservation.
function budget.load(counter)
  local found = redis.call('HMGET', counter.key, 'spent', 'held', 'swept', command.id)
  counter.spent = math.max(tonumber(found[1]) or 0, counter.floor)
  counter.held, counter.swept = tonumber(found[2]) or 0, tonumber(found[3]) or now
  counter.own = found[4] and tonumber(string.match(found[4], '%d+')) or 0
  if now - counter.swept < 1000 then return end
  local fields = redis.call('HGETALL', counter.key)
  for i = 1, #fields, 2 do
    local amount, lease = string.match(fields[i + 1], '(%d+) (%d+)')
    if lease and tonumber(lease) <= now and fields[i] ~= command.id then
      counter.held = counter.held - amount
      redis.call('HDEL', counter.key, fields[i])
    end
  end
  counter.swept = now
  budget.save(counter)
end

function budget.save(counter, ...)
  redis.call('HSET', counter.key, 'spent', whole(counter.spent), 'held', whole(counter.held), 'swept', whole(counter.swept), ...)
  redis.call('PEXPIRE', counter.key, counter.idleMs or counter.windowMs)
end

function budget.read(counter) return whole(counter.spent + counter.held), 0, whole(counter.spent) end

function budget.wait(counter)
  return (counter.taken == 0 or counter.spent + counter.held + counter.taken <= counter.limit) and 0 or ${SLOT_WAIT_MS}
end

function budget.take(counter, amount)
  counter.held = counter.held - counter.own + amount
  budget.save(counter, command.id, whole(amount) .. ' ' .. whole(now + ${LEASE_MS}))
end

-- A cost that is settled late may already be in the floor, so it is counted only through the floor.
function budget.correct(counter)
  counter.held = counter.held - counter.own
  if command.lateMs == 0 then counter.spent = counter.spent + counter.used end
  redis.call('HDEL', counter.key, command.id)
  budget.save(counter)
end

local counters = command.counters
for i, counter in ipairs(counters) do
  counter.key, counter.of = KEYS[i + 1], kinds[counter.kind]
  counter.of.load(counter)
end

if command.action == 'edit' then
  window.edit(counters[1])
  return '{}'
end

-- The marker holds the time at which the reservation was admitted, or 'settled'.
local mark = redis.call('GET', KEYS[1])

if command.action == 'reserve' or command.action == 'check' then
  local admitted, readings = true, {}
  for _, counter in ipairs(counters) do
    counter.waitMs = mark and 0 or counter.of.wait(counter)
    admitted = admitted and counter.waitMs == 0
  end
  if admitted and not mark and command.action == 'reserve' then
    for _, counter in ipairs(counters) do counter.of.take(counter, counter.taken) end
    redis.call('SET', KEYS[1], whole(now), 'PX', ${MARKER_TTL_MS})
  end
  for i, counter in ipairs(counters) do
    local used, resetMs, spent = counter.of.read(counter)
    readings[i] = { used = used, waitMs = counter.waitMs, resetMs = resetMs, spent = spent }
  end
  return cjson.encode({ admitted = admitted, readings = readings, at = now })
end

if mark == 'settled' then return '{}' end
local takenAt = command.takenAt or tonumber(mark)
for _, counter in ipairs(counters) do
  local isLeased = counter.kind == 'slots' or counter.kind == 'budget'
  if command.action == 'renew' then
    if isLeased then counter.of.take(counter, counter.taken) end
  elseif takenAt or isLeased then
    counter.of.correct(counter, counter.taken, takenAt)
  elseif command.lateMs < counter.windowMs and now - command.lateMs > (counter.restoredAt or 0) - ${LEDGER_LAG_MS} then
    -- A replica admitted the request during an outage, and no history restored from the ledger includes it.
    counter.of.take(counter, counter.used)
  end
end
if command.action == 'settle' then redis.call('SET', KEYS[1], 'settled', 'PX', ${MARKER_TTL_MS}) end
return '{}'
`;
