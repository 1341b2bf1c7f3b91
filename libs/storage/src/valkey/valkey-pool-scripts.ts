/**
 * The keys are one shard's records, and ARGV[1] is the prefix of its entries' keys.
 * - `expiry` holds each entry's name, scored by when it expires.
 * - `records` maps each name to "TENANT EXPIRY SIZE", and the empty name to the total size.
 * - `queue` holds "TENANT EXPIRY NAME" in the order of that text, so that a tenant's entries lie together.
 * - `tenants` holds each tenant, scored by the size of its entries.
 */
const PRELUDE = `
local expiry, records, queue, tenants, prefix = KEYS[1], KEYS[2], KEYS[3], KEYS[4], ARGV[1]
-- The records are usable only if the server has kept all four keys.
local found = redis.call('EXISTS', unpack(KEYS))
if found > 0 and found < #KEYS then redis.call('UNLINK', unpack(KEYS)) end

local function forget(name)
  redis.call('DEL', prefix .. name)
  local record = redis.call('HGET', records, name)
  if not record then return end
  local tenant, expires, size = string.match(record, '(%S+) (%d+) (%d+)')
  redis.call('ZREM', expiry, name)
  redis.call('ZREM', queue, tenant .. ' ' .. expires .. ' ' .. name)
  redis.call('HDEL', records, name)
  if tonumber(redis.call('ZINCRBY', tenants, -size, tenant)) <= 0 then redis.call('ZREM', tenants, tenant) end
  if redis.call('HINCRBY', records, '', -size) <= 0 then redis.call('DEL', records) end
end`;

/** Deletes the entries that ARGV names after the prefix. */
export const FORGET = `${PRELUDE}
for i = 2, #ARGV do forget(ARGV[i]) end`;

/**
 * Makes room for an entry and stores it. Without a value, it only says whether the entry could fit. It returns 1 or 0
 * for that, and the state of the server's memory: 'ok', 'tight', or 'unknown' if the server does not report it.
 * If the SHA-1 of a value follows the new value, it stores nothing unless the entry still has that value.
 */
export const STORE = `${PRELUDE}
local tenant, name, value = ARGV[2], ARGV[3], ARGV[9]
local size, ttl, now = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local room, part = tonumber(ARGV[7]), tonumber(ARGV[8])
if ARGV[10] and redis.sha1hex(redis.call('GET', prefix .. name) or '') ~= ARGV[10] then return {0, 'ok'} end
local function total() return tonumber(redis.call('HGET', records, '') or 0) end

-- Hosted servers refuse CONFIG, and INFO has the same figure.
local info = redis.pcall('INFO', 'memory')
local function figure(field)
  return type(info) == 'string' and tonumber(string.match(info, '\\n' .. field .. ':(%d+)')) or nil
end
local limit, used = figure('maxmemory'), figure('used_memory')
local memory = limit and used and 'ok' or 'unknown'
if memory == 'ok' and limit > 0 then
  used = used - (figure('mem_not_counted_for_evict') or 0)
  room = math.min(room, limit * part)
  -- The last quarter of maxmemory is kept for counters. From there on, an entry can only replace other entries.
  if used + size > limit * 0.75 then memory, room = 'tight', math.min(room, total()) end
  -- The server holds several copies of a value while it receives it.
  if not value and used + 3 * size > limit then return {0, 'tight'} end
end
if size > room * 0.6 then return {0, memory} end
if not value then return {1, memory} end

local function firstTwoOf(owner)
  return redis.call('ZRANGEBYLEX', queue, '[' .. owner .. ' ', '(' .. owner .. '!', 'LIMIT', 0, 2)
end

local function victim()
  local top = redis.call('ZREVRANGE', tenants, 0, 0, 'WITHSCORES')
  local largest, theirs = tonumber(top[2]), firstTwoOf(top[1])
  local own = tonumber(redis.call('ZSCORE', tenants, tenant) or 0)
  if own > 0 and (own + size >= largest or #theirs == 1) then return firstTwoOf(tenant)[1] end
  if #theirs > 1 or largest >= size then return theirs[1] end
end

forget(name)
-- A script blocks the server, so the work is bounded, and later calls continue it.
for step = 1, 1000 do
  local isFull = total() + size > room
  local expired = (isFull or step <= 10) and redis.call('ZRANGEBYSCORE', expiry, '-inf', now, 'LIMIT', 0, 1)[1]
  if expired then
    forget(expired)
  elseif isFull then
    local member = victim()
    if not member then break end
    forget(string.match(member, '%S+ %d+ (.*)'))
  else
    local expires = string.format('%015.0f', now + ttl)
    redis.call('SET', prefix .. name, value, 'PX', ttl)
    redis.call('ZADD', expiry, now + ttl, name)
    redis.call('ZADD', queue, 0, tenant .. ' ' .. expires .. ' ' .. name)
    redis.call('HSET', records, name, tenant .. ' ' .. expires .. ' ' .. size)
    redis.call('HINCRBY', records, '', size)
    redis.call('ZINCRBY', tenants, size, tenant)
    local longest = math.max(ttl, redis.call('PTTL', records))
    for _, key in ipairs(KEYS) do redis.call('PEXPIRE', key, longest) end
    return {1, memory}
  end
end
return {0, memory}`;
