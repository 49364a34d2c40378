-- Serves calls from the parent process on standard input and output. Frame.java and LuaValues.java are the other end.
-- Scripts can replace the methods of strings, so this file calls string functions only through these locals.
local byte, char, find, format, gsub, match, sub =
  string.byte, string.char, string.find, string.format, string.gsub, string.match, string.sub
local concat, floor, huge = table.concat, math.floor, math.huge
local next, type = next, type

-- From LuaHost.java. The watchdog runs from arm() or rearm() until disarm(); only arm() resets its clock.
local arm, disarm, rearm, overdue, RESULT_LIMIT = ...

local MAX_DEPTH = 500
local INSTRUCTIONS_PER_CHECK = 50000
local KEPT_HEAP_KB = 8 * 1024
local OUT_OF_MEMORY = "not enough memory"
local CHUNK = "=script"

---- The wire. Frames and values alike begin with a head: a tag byte and a 32-bit number.

local STRING, NUMBER, TRUE, FALSE, MAP, LIST, END = byte("sntf{[.", 1, 7)

local function head(tag, n)
  if n < 256 then return char(tag, 0, 0, 0, n) end
  return char(tag, floor(n / 0x1000000), floor(n / 0x10000) % 256, floor(n / 256) % 256, n % 256)
end

local CONSTANTS = {[true] = head(TRUE, 0), [false] = head(FALSE, 0)}
local NIL_HEAD, END_HEAD = head(byte("z"), 0), head(END, 0)
local SHORT_STRING_HEADS = {}
for length = 0, 255 do SHORT_STRING_HEADS[length] = head(STRING, length) end

-- The number under which the parent sent each table of this call. With it the parent restores what Lua cannot hold.
local origins = {}

local function decode(text, at)
  local tag, a, b, c, d = byte(text, at, at + 4)
  local n = ((a * 256 + b) * 256 + c) * 256 + d
  at = at + 5
  if tag == STRING then return sub(text, at, at + n - 1), at + n end
  if tag == NUMBER then return tonumber(sub(text, at, at + n - 1)), at + n end
  if tag == TRUE or tag == FALSE then return tag == TRUE, at end
  if tag ~= MAP and tag ~= LIST then return nil, at end
  local container, count, item = {}, 0, nil
  origins[container] = n
  while true do
    -- No table holds a nil, so here it can only be the end tag.
    item, at = decode(text, at)
    if item == nil then return container, at end
    if tag == MAP then
      container[item], at = decode(text, at)
    else
      count = count + 1
      container[count] = item
    end
  end
end

local function decodeAll(text, at)
  if at > #text then return end
  local value, after = decode(text, at)
  return value, decodeAll(text, after)
end

local function encodeAll(...)
  local parts, count, size = {}, 0, 0
  local function put(start, text)
    size = size + #start + #text
    if size > RESULT_LIMIT then error("the result is larger than " .. RESULT_LIMIT / 0x100000 .. " MiB", 0) end
    parts[count + 1], parts[count + 2], count = start, text, count + 2
  end
  local function encode(value, depth)
    local kind = type(value)
    if kind == "string" then
      put(SHORT_STRING_HEADS[#value] or head(STRING, #value), value)
    elseif kind == "number" then
      if value ~= value or value == huge or value == -huge then error("JSON has no NaN or infinity", 0) end
      local text = format("%.17g", value)
      put(head(NUMBER, #text), text)
    elseif kind == "table" then
      if depth > MAX_DEPTH then error("a table contains itself, or is nested over " .. MAX_DEPTH .. " deep", 0) end
      if type((next(value))) == "number" then
        put(head(LIST, origins[value] or 0), "")
        local index = 0
        for _ in next, value do
          index = index + 1
          if value[index] == nil then error("a list has gaps, or keys other than 1 to n", 0) end
          encode(value[index], depth + 1)
        end
      else
        put(head(MAP, origins[value] or 0), "")
        for key, item in next, value do
          if type(key) ~= "string" then error("a table mixes string keys with others", 0) end
          put(SHORT_STRING_HEADS[#key] or head(STRING, #key), key)
          encode(item, depth + 1)
        end
      end
      put(END_HEAD, "")
    elseif kind == "boolean" or kind == "nil" then
      put(CONSTANTS[value] or NIL_HEAD, "")
    else
      error("JSON has no " .. kind .. " values", 0)
    end
  end
  local values = {...}
  for index = 1, select("#", ...) do encode(values[index], 1) end
  return concat(parts)
end

local function send(tag, payload)
  io.stdout:write(head(byte(tag), #payload), payload)
  io.stdout:flush()
end

-- The end of input means that the parent is gone.
local function receive()
  local tag, a, b, c, d = byte(io.stdin:read(5) or "", 1, 5)
  local size = d and ((a * 256 + b) * 256 + c) * 256 + d
  local payload = size == 0 and "" or size and io.stdin:read(size)
  if not payload or #payload < size then os.exit(0) end
  return char(tag), payload
end

---- What a script can reach.

-- "T" or "M" once the call has run out of time or memory. No pcall can swallow that.
local exhausted

local function rethrowIfExhausted(ok, ...)
  if not ok and ... == OUT_OF_MEMORY then exhausted = "M" end
  if exhausted then error("exhausted", 0) end
  return ok, ...
end

local function guardedPcall(...)
  return rethrowIfExhausted(pcall(...))
end

-- The real xpcall would run its handler where the time limit cannot reach it.
local function guardedXpcall(body, handler)
  local function finish(ok, ...)
    if ok then return true, ... end
    return false, (select(2, guardedPcall(handler, (...))))
  end
  return finish(guardedPcall(body))
end

local function parentFunction(name)
  return function(...)
    local question = encodeAll(name, ...)
    disarm()
    send("Q", question)
    local tag, payload = receive()
    rearm()
    local answer = decodeAll(payload, 1)
    if tag == "E" then error(answer, 2) end
    return answer
  end
end

local function unicodeCase(name)
  local ascii, unicode = string[name], parentFunction(name)
  return function(text)
    local converted = ascii(text)
    return find(converted, "[\128-\255]") and unicode(converted) or converted
  end
end

-- Scripts written for Karmada rely on Go's %v, and on %s taking any value.
local function lenientFormat(pattern, ...)
  local values, count = {...}, select("#", ...)
  for index = 1, count do
    if type(values[index]) ~= "number" then values[index] = tostring(values[index]) end
  end
  return format(gsub(pattern, "%%[%%v]", {["%v"] = "%s"}), unpack(values, 1, count))
end

local function library(source, allowed, refused, replaced)
  for name in string.gmatch(allowed, "%S+") do replaced[name] = source[name] end
  for name in string.gmatch(refused, "%S+") do
    replaced[name] = function() error(name .. " is not available to scripts", 2) end
  end
  return replaced
end

local BASE = library(_G, "_VERSION assert error ipairs next pairs select tonumber tostring type unpack",
  [[collectgarbage dofile getfenv getmetatable load loadfile loadstring module newproxy rawequal rawget rawset
    setfenv setmetatable]],
  {pcall = guardedPcall, xpcall = guardedXpcall, print = function() end})

local LIBRARIES = {
  string = library(string, "byte char find gfind gmatch len match reverse sub", "dump gsub rep",
    {format = lenientFormat, lower = unicodeCase("lower"), upper = unicodeCase("upper")}),
  os = library(os, "date time", "", {}),
  math = math,
  table = table,
}

local KUBE = {}
for _, name in ipairs({"accuratePodRequirements", "getPodDependencies", "getResourceQuantity", "resourceAdd"}) do
  KUBE[name] = parentFunction(name)
end

local function copy(source)
  local result = {}
  for key, value in next, source do result[key] = value end
  return result
end

local function freshGlobals()
  local globals, modules = copy(BASE), {kube = copy(KUBE)}
  for name, functions in next, LIBRARIES do
    modules[name] = copy(functions)
    globals[name] = modules[name]
  end
  globals._G = globals
  function globals.require(name)
    return modules[name] or error("module '" .. tostring(name) .. "' is not available to scripts", 2)
  end
  getmetatable("").__index = globals.string
  return globals
end

---- Calls.

local compiled = setmetatable({}, {__mode = "v"})

local function compile(source)
  local chunk = compiled[source]
  if not chunk then
    if byte(source) == 27 then error("bytecode is not accepted", 0) end
    local problem
    chunk, problem = loadstring(source, CHUNK)
    if not chunk then error(problem, 0) end
    compiled[source] = chunk
  end
  return chunk
end

local function call(source, name, resultCount, ...)
  local globals = freshGlobals()
  setfenv(compile(source), globals)()
  if type(globals[name]) ~= "function" then error("the script defines no function " .. name, 0) end
  return encodeAll(unpack({globals[name](...)}, 1, resultCount))
end

local function checkTime()
  if overdue() then
    exhausted = exhausted or "T"
    error("exhausted", 0)
  end
end

local failedLine

local function locate(problem)
  debug.sethook()
  for level = 2, 2 * MAX_DEPTH do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.source == CHUNK then
      failedLine = frame.currentline
      break
    end
  end
  return problem
end

local function serve(tag, payload)
  exhausted, failedLine = nil, 0
  arm()
  local ok, outcome = xpcall(function()
    debug.sethook(checkTime, "", INSTRUCTIONS_PER_CHECK)
    local results = ""
    if tag == "K" then compile((decodeAll(payload, 1))) else results = call(decodeAll(payload, 1)) end
    debug.sethook()
    return results
  end, locate)
  debug.sethook()
  disarm()
  origins, getmetatable("").__index = {}, string
  if ok then return send("R", outcome) end
  local readable = type(outcome) == "string" or type(outcome) == "number"
  local text = readable and sub(outcome, 1, 2000) or "the script raised a " .. type(outcome) .. " value"
  local line, rest = match(text, "^script:(%d%d?%d?%d?%d?%d?): (.*)")
  text = rest or match(text, "^host:%d+: (.*)") or text
  send(exhausted or outcome == OUT_OF_MEMORY and "M" or "E", encodeAll(tonumber(line) or failedLine, text))
end

send("H", "")
while true do
  serve(receive())
  -- One call's garbage must not count against the next one's memory.
  if collectgarbage("count") > KEPT_HEAP_KB then collectgarbage() end
end
