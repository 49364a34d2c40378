package dev.flotilla.interpreter.lua;

import static dev.flotilla.interpreter.Fixtures.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Question;
import dev.flotilla.interpreter.RuleFailure;
import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class LuaValuesTest {
    private static final LuaEngine ENGINE = new LuaEngine();

    @AfterAll
    static void close() {
        ENGINE.close();
    }

    @Test
    void anIdentityScriptReturnsAnyJsonExactly() {
        for (int seed = 0; seed < 1000; seed++) {
            ObjectNode object = Json.parse(Json.bytes(Json.object().set("root", value(new Random(seed), 5))));
            Operation operation = seed % 2 == 0 ? Operation.REVISE_REPLICAS : Operation.REFLECT_STATUS;
            assertThat(edit(operation, object, "")).as("seed %d", seed).isEqualTo(object);
        }
    }

    @Test
    void theLargestObjectThatEtcdStoresFits() {
        ObjectNode object = Json.object();
        for (int index = 0; index < 15_000; index++) {
            object.putObject("key" + index).put("text", "x".repeat(70) + index).put("number", index);
        }
        assertThat(edit(Operation.REVISE_REPLICAS, object, "")).isEqualTo(object);
    }

    @Test
    void restoredNullsCannotInflateAResultWithoutBound() {
        ObjectNode object = Json.object();
        ArrayNode nulls = object.putArray("a");
        for (int index = 0; index < 10_000; index++) {
            nulls.addNull();
        }
        assertThatThrownBy(
                        () -> edit(Operation.REVISE_REPLICAS, object, "o.b = {} for i = 1, 50000 do o.b[i] = o.a end"))
                .hasMessage("the result repeats its arguments too often");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a moved integer keeps its digits | {a: 9007199254740993}  | o.b, o.a = o.a, nil          | {b: 9007199254740993}
            integers that look alike stay put | {a: 9007199254740993, b: 9007199254740992} | o.c = 1 | {a: 9007199254740993, b: 9007199254740992, c: 1}
            whole results are integers       | {a: 0.5}               | o.a, o.b = o.a * 4, 2^40     | {a: 2, b: 1099511627776}
            a null is nil                    | {a: null}              | o.b = o.a == nil             | {a: null, b: true}
            a null can be filled             | {a: null}              | o.a = 1                      | {a: 1}
            lists close up over nulls        | {a: [1, null, 2]}      | o.b = o.a[2]                 | {a: [1, null, 2], b: 2}
            a resized list loses its nulls   | {a: [1, null, 2]}      | o.a[3] = 3                   | {a: [1, 2, 3]}
            a moved empty keeps its type     | {a: [], b: {}}         | o.c, o.d = o.a, o.b          | {a: [], b: {}, c: [], d: {}}
            a new empty is dropped           | {a: 1}                 | o.b = {c = {}}               | {a: 1, b: {}}
            an emptied table is dropped      | {a: [1], b: 1}         | o.a[1] = nil                 | {b: 1}
            a new empty takes its path's type | {a: [{b: []}], c: {}} | o.a[2], o.c = {b = {}}, {}   | {a: [{b: []}, {b: []}], c: {}}
            a table can be used twice        | {a: [1]}               | o.b = o.a                    | {a: [1], b: [1]}
            """)
    void edits(String rule, String before, String statement, String after) {
        assertThat(edit(Operation.REVISE_REPLICAS, (ObjectNode) yaml(before), statement))
                .isEqualTo(yaml(after));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            o.a = o                   | contains itself
            o.a = {1, x = 2}          | keys other than
            o.a = {[1] = 1, [3] = 3}  | gaps
            o.a = {[true] = 1}        | mixes
            o.a = 0/0                 | NaN
            o.a = -math.huge          | infinity
            o.a = print               | function
            """)
    void whatJsonCannotHoldIsRefused(String statement, String complaint) {
        assertThatThrownBy(() -> edit(Operation.REVISE_REPLICAS, Json.object(), statement))
                .isInstanceOfSatisfying(
                        RuleFailure.class,
                        failure -> assertThat(failure.describe(false)).contains(complaint));
    }

    private static JsonNode edit(Operation operation, ObjectNode object, String statement) {
        String text = "function ReviseReplica(o) " + statement + " return o end ReflectStatus = ReviseReplica";
        return ENGINE.call(new LuaScript("edit", operation, text), Question.about(operation, object))
                .get(0);
    }

    private static JsonNode value(Random random, int depth) {
        ArrayNode holder = Json.array();
        switch (random.nextInt(depth == 0 ? 8 : 20)) {
            case 0 -> holder.addNull();
            case 1 -> holder.add(random.nextBoolean());
            case 2 -> holder.add(random.nextLong() >> random.nextInt(64));
            case 3 -> holder.add((random.nextBoolean() ? Long.MAX_VALUE : 1L << 53) + random.nextInt(5) - 2);
            case 4 -> holder.add(new BigInteger(90, random));
            case 5 ->
                holder.add(
                        random.nextBoolean()
                                ? random.nextInt(4)
                                : Math.scalb(random.nextGaussian(), random.nextInt(2000) - 1000));
            case 6, 7 -> holder.add(text(random));
            case 8, 9, 10, 11, 12, 13 -> {
                ArrayNode list = holder.addArray();
                for (int left = random.nextInt(5); left > 0; left--) {
                    list.add(value(random, depth - 1));
                }
            }
            default -> {
                ObjectNode map = holder.addObject();
                for (int left = random.nextInt(5); left > 0; left--) {
                    map.set(text(random), value(random, depth - 1));
                }
            }
        }
        return holder.get(0);
    }

    private static String text(Random random) {
        var text = new StringBuilder();
        for (int left = random.nextInt(20) == 0 ? 300 : random.nextInt(6); left > 0; left--) {
            int[] bounds = {1, 0x80, 0x800, Character.MAX_CODE_POINT + 1};
            int point = random.nextInt(bounds[random.nextInt(bounds.length)]);
            text.appendCodePoint(Character.getType(point) == Character.SURROGATE ? '1' : point);
        }
        return text.toString();
    }
}
