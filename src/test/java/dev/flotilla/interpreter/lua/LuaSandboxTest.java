package dev.flotilla.interpreter.lua;

import static dev.flotilla.interpreter.Fixtures.widget;
import static dev.flotilla.interpreter.Fixtures.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Question;
import dev.flotilla.interpreter.RuleFailure;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class LuaSandboxTest {
    private static final LuaEngine ENGINE = new LuaEngine();

    @AfterAll
    static void close() {
        ENGINE.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "io",
                "debug",
                "coroutine",
                "package",
                "java",
                "__jthrowable__",
                "_G.java",
                "os.getenv",
                "os.execute",
                "os.exit",
                "os.remove",
                "require('os').execute"
            })
    void isAbsent(String name) {
        assertThat(evaluate(name + " == nil")).isEqualTo(yaml("true"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "require('java')",
                "require('io')",
                "require('debug')",
                "loadstring('return 1')",
                "load(print)",
                "dofile('x')",
                "loadfile('x')",
                "getfenv(0)",
                "setfenv(1, {})",
                "getmetatable('')",
                "setmetatable({}, {})",
                "rawset({}, 1, 1)",
                "newproxy(true)",
                "collectgarbage('stop')",
                "module('x')",
                "string.dump(print)",
                "('x'):rep(2)",
                "('x'):gsub('x', 'y')"
            })
    void isRefused(String call) {
        assertThat(failure("function ReflectStatus()\n local result = " + call + " end"))
                .startsWith("error at line 2: ")
                .endsWith(" is not available to scripts");
    }

    @Test
    void bytecodeIsRefused() {
        assertThat(failure("\033LuaQ")).isEqualTo("error: bytecode is not accepted");
    }

    @Test
    void nothingLastsFromOneCallToTheNext() {
        String vandal = """
                local kube = require('kube')
                local clean = not (mark or string.mark or ('').mark or math.mark or table.mark or os.mark or kube.mark)
                mark, string.mark, math.mark, table.mark, os.mark, kube.mark = 1, 1, 1, 1, 1, 1
                type, next, string.sub, string.byte, table.concat, math.floor = nil
                function ReflectStatus() return {clean = clean, method = ('').mark} end
                """;
        assertThat(run(vandal)).isEqualTo(yaml("{clean: true, method: 1}"));
        assertThat(run(vandal)).isEqualTo(yaml("{clean: true, method: 1}"));
        assertThat(failure("-- nothing")).isEqualTo("error: the script defines no function ReflectStatus");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ('straße é'):upper()                                  | STRAßE É
            string.lower('ÀB')                                    | àb
            string.format('%v %s %s %d%%v', 1.5, nil, true, 3)    | 1.5 nil true 3%v
            {xpcall(function() error({7}) end, function(e) return e[1] end)} | [false, 7]
            {pcall(math.max, 1, 2)}                               | [true, 2]
            print('not a frame') == nil                           | true
            os.date('%F %H', 86400)                               | 1970-01-02 00
            kube.resourceAdd('1Gi', nil, '512Mi')                 | 1536Mi
            kube.getResourceQuantity('250m')                      | 0.25
            (pcall(kube.getResourceQuantity, '-1'))               | false
            kube.resourceAdd('1e2000000000', '1') == '1e300'      | true
            kube.getResourceQuantity('1e100') == 1e100            | true
            kube.resourceAdd('1e-100', '1n') == '2n'              | true
            kube.accuratePodRequirements({spec = {}}) == nil      | true
            0 + #kube.getPodDependencies({spec = {}}, 'shop')     | 0
            kube.getPodDependencies({spec = {serviceAccountName = 'a'}}, nil)[1].namespace | default
            """)
    void evaluates(String expression, String expected) {
        assertThat(evaluate(expression)).isEqualTo(yaml(expected));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            local x = obj.status.ready                 | attempt to index field 'status' (a nil value)
            error('plain', 0)                          | plain
            error({})                                  | the script raised a table value
            require('kube').resourceAdd(1)             | resourceAdd: a quantity must be nil or a string such as "500m"
            local function f() return 1 + f() end f()  | stack overflow
            """)
    void errorsNameTheLine(String statement, String text) {
        assertThat(failure("function ReflectStatus(obj)\n\n" + statement + "\nend"))
                .isEqualTo("error at line 3: " + text);
    }

    private static JsonNode evaluate(String expression) {
        return run("local kube = require('kube') function ReflectStatus() return " + expression + " end");
    }

    private static String failure(String script) {
        return catchThrowableOfType(RuleFailure.class, () -> run(script)).describe(false);
    }

    private static JsonNode run(String script) {
        Operation operation = Operation.REFLECT_STATUS;
        return ENGINE.call(new LuaScript("probe", operation, script), Question.about(operation, widget("{}")))
                .get(0);
    }
}
