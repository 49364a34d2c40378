package dev.flotilla.interpreter.lua;

import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.RuleFailure;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.DoubleNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Carries one call's JSON to Lua and back. Lua has no null, no integer beyond 2^53 and only one empty table, so each
 * table is sent with a number and comes back with it, and what Lua could not hold is restored from the original.
 *
 * <p>A value is a tag and a 32-bit number: the length of the text that follows, or a table's number (0 for one that the
 * script made), followed by its entries and an end tag.
 */
final class LuaValues {
    private static final char STRING = 's';
    private static final char NUMBER = 'n';
    private static final char TRUE = 't';
    private static final char FALSE = 'f';
    private static final char NIL = 'z';
    private static final char MAP = '{';
    private static final char LIST = '[';
    private static final char END = '.';
    private static final double FIRST_INEXACT_INTEGER = 0x1p53;
    private static final double BEYOND_LONG = 0x1p63;
    private static final int MOST_RESTORED_ENTRIES = 2_000_000;

    private final boolean tracking;
    private final List<JsonNode> tables = new ArrayList<>(List.of(NullNode.getInstance()));

    /** By the double that Lua sees, for integers that a script moves elsewhere. Null where two look alike. */
    private final Map<Double, JsonNode> largeIntegers = new HashMap<>();

    LuaValues() {
        this(true);
    }

    private LuaValues(boolean tracking) {
        this.tracking = tracking;
    }

    /** A value whose tables count as made by the script. */
    static byte[] encodeUntracked(JsonNode value) {
        return new LuaValues(false).encode(List.of(value));
    }

    byte[] encode(List<JsonNode> values) {
        var bytes = new ByteArrayOutputStream(4096);
        values.forEach(value -> write(value, bytes));
        return bytes.toByteArray();
    }

    /**
     * An empty table that the script made or emptied is dropped, unless it is a whole result or one of the {@code
     * models} has an empty value at its path.
     */
    List<JsonNode> decode(byte[] payload, List<JsonNode> models) {
        var reader = new Reader(ByteBuffer.wrap(payload), models);
        var values = new ArrayList<JsonNode>();
        while (reader.bytes.hasRemaining()) {
            values.add(Objects.requireNonNullElseGet(reader.value(NullNode.getInstance()), Json::object));
        }
        return values;
    }

    private void write(JsonNode value, ByteArrayOutputStream bytes) {
        if (value.isContainer()) {
            writeTable(value, bytes);
        } else if (value.isNumber()) {
            if (value.isIntegralNumber() && Math.abs(seenByLua(value)) >= FIRST_INEXACT_INTEGER) {
                largeIntegers.merge(
                        seenByLua(value), value, (one, other) -> one.equals(other) ? one : NullNode.getInstance());
            }
            writeText(NUMBER, value.asString(), bytes);
        } else if (value.isBoolean()) {
            writeHead(value.booleanValue() ? TRUE : FALSE, 0, bytes);
        } else if (value.isNull()) {
            writeHead(NIL, 0, bytes);
        } else {
            writeText(STRING, value.asString(), bytes);
        }
    }

    private void writeTable(JsonNode table, ByteArrayOutputStream bytes) {
        writeHead(table.isObject() ? MAP : LIST, tracking ? tables.size() : 0, bytes);
        tables.add(table);
        if (table.isObject()) {
            // The order of pairs() depends on the order of insertion, and equal objects must give equal answers.
            String[] names = table.propertyNames().toArray(String[]::new);
            Arrays.sort(names);
            for (String name : names) {
                if (table.hasNonNull(name)) {
                    writeText(STRING, name, bytes);
                    write(table.path(name), bytes);
                }
            }
        } else {
            visible(table).forEach(item -> write(item, bytes));
        }
        writeHead(END, 0, bytes);
    }

    private static void writeText(char tag, String text, ByteArrayOutputStream bytes) {
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        writeHead(tag, encoded.length, bytes);
        bytes.writeBytes(encoded);
    }

    private static void writeHead(char tag, int number, ByteArrayOutputStream bytes) {
        bytes.writeBytes(ByteBuffer.allocate(5).put((byte) tag).putInt(number).array());
    }

    /** The entries that Lua sees. */
    private static List<JsonNode> visible(JsonNode table) {
        var entries = new ArrayList<JsonNode>(table.size());
        for (JsonNode entry : table) {
            if (!entry.isNull()) {
                entries.add(entry);
            }
        }
        return entries;
    }

    private static double seenByLua(JsonNode number) {
        return number.numberValue().doubleValue();
    }

    private final class Reader {
        private final ByteBuffer bytes;
        private final List<JsonNode> models;

        /** The keys down to the value being read; list positions do not count. */
        private final List<String> path = new ArrayList<>();

        private @Nullable Map<List<String>, JsonNode> emptyValues;
        private int restoredEntries;

        Reader(ByteBuffer bytes, List<JsonNode> models) {
            this.bytes = bytes;
            this.models = models;
        }

        /** Null for an empty table to drop. {@code before} is what stood in this place when the call began. */
        @Nullable
        JsonNode value(JsonNode before) {
            char tag = (char) bytes.get();
            int number = bytes.getInt();
            return switch (tag) {
                case STRING -> StringNode.valueOf(text(number));
                case NUMBER -> number(Double.parseDouble(text(number)), before);
                case TRUE, FALSE -> BooleanNode.valueOf(tag == TRUE);
                case LIST -> list(original(number));
                case MAP -> atEnd() ? empty(original(number)) : map(original(number));
                default -> NullNode.getInstance();
            };
        }

        private boolean atEnd() {
            boolean end = bytes.get(bytes.position()) == END;
            if (end) {
                bytes.position(bytes.position() + 5);
            }
            return end;
        }

        private String text(int length) {
            byte[] text = new byte[length];
            bytes.get(text);
            return new String(text, StandardCharsets.UTF_8);
        }

        private JsonNode number(double value, JsonNode before) {
            if (before.isNumber() && seenByLua(before) == value) {
                return before;
            }
            if (value != Math.rint(value)) {
                return DoubleNode.valueOf(value);
            }
            if (value == (int) value) {
                return IntNode.valueOf((int) value);
            }
            JsonNode moved = largeIntegers.getOrDefault(value, NullNode.getInstance());
            if (moved.isNumber()) {
                return moved;
            }
            return Math.abs(value) < BEYOND_LONG ? LongNode.valueOf((long) value) : DoubleNode.valueOf(value);
        }

        private JsonNode map(JsonNode original) {
            ObjectNode map = Json.object();
            do {
                String key =
                        Objects.requireNonNull(value(NullNode.getInstance())).asString();
                path.add(key);
                JsonNode value = value(original.path(key));
                path.remove(path.size() - 1);
                if (value != null) {
                    map.set(key, value);
                }
            } while (!atEnd());
            for (Map.Entry<String, JsonNode> entry : original.properties()) {
                if (entry.getValue().isNull() && !map.has(entry.getKey())) {
                    map.putNull(entry.getKey());
                }
            }
            return map;
        }

        private JsonNode list(JsonNode original) {
            List<JsonNode> before = original.isArray() ? visible(original) : List.of();
            ArrayNode list = Json.array();
            for (int index = 0; !atEnd(); index++) {
                JsonNode item = value(index < before.size() ? before.get(index) : NullNode.getInstance());
                if (item != null) {
                    list.add(item);
                }
            }
            if (original.isArray() && list.size() == before.size()) {
                for (int index = 0; index < original.size(); index++) {
                    if (original.path(index).isNull()) {
                        list.insertNull(index);
                    }
                }
            }
            return list;
        }

        private @Nullable JsonNode empty(JsonNode original) {
            if (original.isContainer() && visible(original).isEmpty()) {
                return original.deepCopy();
            }
            if (emptyValues == null) {
                emptyValues = new HashMap<>();
                for (JsonNode model : models) {
                    findEmptyValues(model, new ArrayList<>(), emptyValues);
                }
            }
            JsonNode model = emptyValues.get(path);
            return model == null ? null : model.deepCopy();
        }

        /** A result can name one large table many times, and restoring it each time must stay bounded. */
        private JsonNode original(int number) {
            JsonNode original = tables.get(number);
            restoredEntries += original.size();
            if (restoredEntries > MOST_RESTORED_ENTRIES) {
                throw RuleFailure.error("the result repeats its arguments too often");
            }
            return original;
        }
    }

    /** Where an empty object and an empty list share a path, the object wins. */
    private static void findEmptyValues(JsonNode value, List<String> path, Map<List<String>, JsonNode> found) {
        if (value.isContainer() && value.isEmpty()) {
            found.merge(List.copyOf(path), value, (one, other) -> one.isObject() ? one : other);
        } else if (value.isArray()) {
            value.forEach(item -> findEmptyValues(item, path, found));
        } else {
            for (Map.Entry<String, JsonNode> entry : value.properties()) {
                path.add(entry.getKey());
                findEmptyValues(entry.getValue(), path, found);
                path.remove(path.size() - 1);
            }
        }
    }
}
