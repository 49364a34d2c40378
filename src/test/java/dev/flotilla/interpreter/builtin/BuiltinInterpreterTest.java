package dev.flotilla.interpreter.builtin;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

class BuiltinInterpreterTest {
    @TestFactory
    Stream<DynamicNode> answersAsTheTableSays() {
        return KindCases.read("builtin").stream().flatMap(new KindCases(new BuiltinInterpreter())::tests);
    }
}
