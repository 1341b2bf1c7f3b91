-- A wrk script that posts one chat request repeatedly, checks every response, and prints the result as JSON. wrk
-- ignores a request that never gets a response. The script therefore stops sending before wrk exits, and counts as
-- failed every request that has no correct response by then.
-- Arguments: the body's file, text that a correct response contains, and the number of seconds to send for.
-- An optional fourth argument, "exit-early", exits once every response has arrived. That needs a single thread, since
-- threads share no counters.
-- Three more may follow: the number of values that {item} cycles through, the first value, and the most requests to
-- send.
-- If API_KEYS_FILE names a file, its lines take turns to replace {key} in a header.
local ffi = require("ffi")
ffi.cdef("typedef struct { long seconds; int micros; } moment; int gettimeofday(moment *, void *);")
ffi.cdef("int getpid(void); int kill(int, int);")
local SIGINT = 2
local moment = ffi.new("moment")

local function now()
  ffi.C.gettimeofday(moment, nil)
  return tonumber(moment.seconds) + moment.micros / 1e6
end

local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

-- This placeholder is replaced by each request's serial number, padded to the same length.
local SERIAL = "{serial}"

-- This placeholder is replaced by the next number of a cycle, padded to the same length. It may be in a header.
local ITEM = "{item}"

local head, tail, expected, started, deadline, exit_early, item_count, first, max_requests
local received = 0
local keys = {}

function init(args)
  local message = wrk.format("POST", nil, nil, assert(io.open(args[1], "rb")):read("*a"))
  local from, to = message:find(SERIAL, 1, true)
  head, tail = message:sub(1, (from or 0) - 1), to and message:sub(to + 1)
  exit_early = args[4] == "exit-early"
  item_count, first, max_requests = tonumber(args[5]), tonumber(args[6]), tonumber(args[7]) or math.huge
  local keys_file = os.getenv("API_KEYS_FILE")
  if keys_file then
    for key in io.lines(keys_file) do table.insert(keys, key) end
  end
  expected = args[2]
  started = now()
  deadline = started + tonumber(args[3])
  sent, correct, elapsed = 0, 0, 0
end

function request()
  -- wrk only inspects the first request, so at least two are generated, even if a slow start has passed the deadline.
  if (now() >= deadline or sent > max_requests) and sent > 1 then
    if exit_early and received == sent - 1 then ffi.C.kill(ffi.C.getpid(), SIGINT) end
    return ""
  end
  sent = sent + 1
  local start = item_count and head:gsub(ITEM, string.format("%06d", (first + sent - 2) % item_count)) or head
  if #keys > 0 then start = start:gsub("{key}", { ["{key}"] = keys[sent % #keys + 1] }, 1) end
  return tail and start .. string.format("n%07x", sent) .. tail or start
end

function response(status, _, body)
  if status == 200 and body:find(expected, 1, true) then correct = correct + 1 end
  received = received + 1
  elapsed = now() - started
end

function done(summary, latency)
  -- The count starts at -1 because wrk generates one request that it inspects and never sends.
  local all, succeeded, seconds = -1, 0, 0.001
  for _, thread in ipairs(threads) do
    all = all + thread:get("sent")
    succeeded = succeeded + thread:get("correct")
    seconds = math.max(seconds, thread:get("elapsed"))
  end
  local function ms(percentile) return latency:percentile(percentile) / 1000 end
  print(string.format(
    '{"succeeded":%d,"failed":%d,"seconds":%f,"bytesReceived":%.0f,"lastByteMs":{"p50":%f,"p95":%f,"p99":%f,"p999":%f,"max":%f}}',
    succeeded, all - succeeded + summary.errors.connect, seconds, summary.bytes,
    ms(50), ms(95), ms(99), ms(99.9), latency.max / 1000))
end
