-- For wrk: posts one chat over and over, checks every answer, and prints the result as JSON.
-- wrk takes no notice of a request that is never answered. So this stops sending before wrk ends,
-- and counts as failed whatever was sent and has not come back right by then.
-- Arguments: the body's file, text that a right answer holds, the seconds to send for, and optionally
-- "prompt", to end once all is answered. That needs a single thread, since threads share no counts.
-- After that, optionally: how many values {turn} takes, the first of them, and the most requests to send.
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

-- Each request has its own number in place of this, at the same length.
local SERIAL = "{serial}"

-- And the next of a ring of numbers in place of this, which may be in a header.
local TURN = "{turn}"

local head, tail, expected, started, deadline, prompt, turns, first, most
local answered = 0

function init(args)
  local message = wrk.format("POST", nil, nil, assert(io.open(args[1], "rb")):read("*a"))
  local from, to = message:find(SERIAL, 1, true)
  head, tail = message:sub(1, (from or 0) - 1), to and message:sub(to + 1)
  prompt = args[4] == "prompt"
  turns, first, most = tonumber(args[5]), tonumber(args[6]), tonumber(args[7]) or math.huge
  expected = args[2]
  started = now()
  deadline = started + tonumber(args[3])
  sent, right, elapsed = 0, 0, 0
end

function request()
  -- The first request is only inspected, and a slow start must not leave nothing sent.
  if (now() >= deadline or sent > most) and sent > 1 then
    if prompt and answered == sent - 1 then ffi.C.kill(ffi.C.getpid(), SIGINT) end
    return ""
  end
  sent = sent + 1
  local start = turns and head:gsub(TURN, string.format("%06d", (first + sent - 2) % turns)) or head
  return tail and start .. string.format("n%07x", sent) .. tail or start
end

function response(status, _, body)
  if status == 200 and body:find(expected, 1, true) then right = right + 1 end
  answered = answered + 1
  elapsed = now() - started
end

function done(summary, latency)
  -- wrk asks for one request that it only inspects.
  local all, succeeded, seconds = -1, 0, 0.001
  for _, thread in ipairs(threads) do
    all = all + thread:get("sent")
    succeeded = succeeded + thread:get("right")
    seconds = math.max(seconds, thread:get("elapsed"))
  end
  local function ms(percentile) return latency:percentile(percentile) / 1000 end
  print(string.format(
    '{"succeeded":%d,"failed":%d,"seconds":%f,"bytesReceived":%.0f,"lastByteMs":{"p50":%f,"p95":%f,"p99":%f,"p999":%f,"max":%f}}',
    succeeded, all - succeeded + summary.errors.connect, seconds, summary.bytes,
    ms(50), ms(95), ms(99), ms(99.9), latency.max / 1000))
end
