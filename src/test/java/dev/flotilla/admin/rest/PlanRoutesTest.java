package dev.flotilla.admin.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.Gvk;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanRoutesTest {
    @ParameterizedTest
    @CsvSource({"UTF-8", "UTF-16LE"})
    void readsAFileAsPeopleSaveIt(String charset) {
        String text = "\uFEFF" + """
                # note
                ---
                ---
                {apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Secret}]}
                ---
                apiVersion: v1
                kind: Service
                """.replace("\n", "\r\n");
        assertThat(PlanRoutes.objectsIn(text.getBytes(Charset.forName(charset)), false))
                .extracting(entry -> Gvk.of(entry.object()).kind())
                .containsExactly("Secret", "Service");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            Lua               | false | {apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization} | may not bring
            a listed webhook  | false | {apiVersion: v1, kind: List, items: [{apiVersion: config.karmada.io/v9, kind: ResourceInterpreterWebhookConfiguration}]} | may not bring
            no object         | false | hunter2                              | expected an object
            no kind           | false | {apiVersion: v1, kind: [hunter2]}    | needs an apiVersion and a kind
            broken YAML       | false | {password: *hunter2}                 | line 1: not valid YAML
            broken JSON       | true  | {"password": hunter2}                | line 1: not valid JSON
            JSON, then rubbish| true  | {"apiVersion": "v1", "kind": "Secret"} hunter2 | document 2, line 1: not valid JSON
            """)
    void refusesWithoutQuoting(String rule, boolean json, String body, String message) {
        assertThatThrownBy(() -> PlanRoutes.objectsIn(body.getBytes(StandardCharsets.UTF_8), json))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an aliased text  | false | &a LONG | *a | 4000   | aliases repeat more than 4 MiB
            many YAML values | false | 1       | 1  | 500000 | more than 100000 values
            many JSON values | true  | 1       | {} | 300000 | more than 100000 values
            """)
    void refusesWhatWouldOutgrowTheHeap(String what, boolean json, String first, String item, int items, String limit) {
        String body = "{\"data\": [" + first.replace("LONG", "x".repeat(500_000)) + ("," + item).repeat(items) + "]}";
        assertThatThrownBy(() -> PlanRoutes.objectsIn(body.getBytes(StandardCharsets.UTF_8), json))
                .hasMessageContaining(limit);
    }
}
