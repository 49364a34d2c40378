package dev.flotilla.api.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubernetesYamlTest {
    private static final String LONG = "x".repeat(500_000);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a text              | &a LONG           | *a
            a list              | &a [LONG]         | *a
            a key               | &a LONG           | {*a : 1}
            a merged value      | &a {key: LONG}    | {<<: *a}
            one of several      | &a {key: LONG}    | {<<: [{b: 1}, *a]}
            """)
    void aliasesMayRepeatOnlySoManyBytes(String what, String anchor, String use) {
        String start = "first: " + anchor.replace("LONG", LONG) + "\nrest:\n";
        String item = "- " + use + "\n";
        assertThat(KubernetesYaml.read(start + item.repeat(8)).path("rest")).hasSize(8);
        assertThatThrownBy(() -> KubernetesYaml.read(start + item.repeat(9)))
                .hasMessage("aliases repeat more than 4 MiB");
    }

    @Test
    void theLimitIsForAllDocumentsTogether() {
        String documents = ("--- [&a " + LONG + ", *a, *a, *a]\n").repeat(3);
        assertThatThrownBy(() -> KubernetesYaml.readAll(new StringReader(documents), 100, document -> {}))
                .hasMessage("aliases repeat more than 4 MiB");
    }

    @Test
    void aliasesCannotNestBeyondTheLimit() {
        String chain = IntStream.range(0, 10)
                .mapToObj(link -> "- &a" + (link + 1) + " " + "[".repeat(150) + "*a" + link + "]".repeat(150) + "\n")
                .collect(Collectors.joining("", "- &a0 end\n", ""));
        assertThatThrownBy(() -> KubernetesYaml.read(chain)).hasMessageContaining("more than 1000 levels");
    }

    @Test
    void anAliasCannotHoldItself() {
        assertThatThrownBy(() -> KubernetesYaml.read("a: &a {<<: *a}")).hasMessageContaining("contains it");
    }

    @Test
    void anEmbeddedDocumentHoldsOnlySoManyValues() {
        assertThatThrownBy(() -> KubernetesYaml.read("[" + "1,".repeat(500_000) + "]"))
                .hasMessage("it holds more than 150000 values");
    }
}
