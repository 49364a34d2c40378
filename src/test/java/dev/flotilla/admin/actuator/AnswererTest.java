package dev.flotilla.admin.actuator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.json.Json;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.testing.Samples;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnswererTest {
    private static final String SOUND = "function InterpretHealth(o)\n  return o.status.ready\nend";

    @Test
    void whatDoesNotCompileAndWhatIsShadowedComeFirstBeforeAnyCall() {
        List<Customization> scripts = List.of(
                script("a", "Widget", SOUND),
                script("b", "Widget", SOUND),
                script("c", "Gadget", "local a = 1\nreturn a +* 2"));
        try (Interpreters interpreters = Interpreters.offline(scripts)) {
            List<Answerer> rows = rows(interpreters, scripts);

            assertThat(rows)
                    .extracting(row -> row.name() + " " + row.standing() + " " + row.shadowedBy())
                    .containsExactly("c DOES_NOT_COMPILE ", "b SHADOWED a", "a IN_FORCE ");
            assertThat(rows.get(0))
                    .extracting(Answerer::errors, Answerer::line, Answerer::code, Answerer::lastErrorTime)
                    .containsExactly(1L, 2, "return a +* 2", Samples.NOW);
        }
    }

    @Test
    void anErrorHasItsTimeAndLineAndClearsOnSuccess() {
        List<Customization> scripts = List.of(script("a", "Widget", SOUND));
        try (Interpreters interpreters = Interpreters.offline(scripts)) {
            assertThatThrownBy(() -> interpreters.healthy(Samples.yaml("{apiVersion: example.com/v1, kind: Widget}")))
                    .isInstanceOf(InterpreterException.class);
            Answerer failing = rows(interpreters, scripts).get(0);
            interpreters.healthy(Samples.yaml("{apiVersion: example.com/v1, kind: Widget, status: {ready: true}}"));

            assertThat(failing)
                    .extracting(Answerer::standing, Answerer::code)
                    .containsExactly(Answerer.Standing.FAILING, "return o.status.ready");
            assertThat(failing.lastErrorTime()).isNotNull();
            assertThat(rows(interpreters, scripts).get(0))
                    .extracting(Answerer::standing, Answerer::errors, Answerer::lastError, Answerer::lastErrorTime)
                    .containsExactly(Answerer.Standing.IN_FORCE, 1L, "", null);
        }
    }

    private static List<Answerer> rows(Interpreters interpreters, List<Customization> scripts) {
        return Answerer.all(
                interpreters.usage(),
                scripts.stream()
                        .map(each -> new Answerer.Compiled(each, interpreters.compileErrors(each), Samples.NOW))
                        .toList());
    }

    private static Customization script(String name, String kind, String text) {
        return Samples.read(
                Customization.class,
                "{metadata: {name: %s}, spec: {target: {apiVersion: example.com/v1, kind: %s}, customizations: {healthInterpretation: {luaScript: %s}}}}",
                name,
                kind,
                Json.text(text));
    }
}
