package dev.flotilla.admin.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import dev.flotilla.api.rollout.TemplateRevision;
import dev.flotilla.testing.Samples;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RevisionDiffTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a reader of both sees both                      | ConfigMap | true  | true  | true
        an override out of reach shows only its fields  | ConfigMap | false | true  | false
        a Secret hides its own values and its overrides | Secret    | true  | false | false
        """)
    void showsOnlyWhatTheCallerCouldRead(
            String rule, String kind, boolean mayRead, boolean showsTemplate, boolean showsOverride) {
        String diff =
                Json.text(RevisionDiff.between(revision(kind, "old"), revision(kind, "new"), override -> mayRead));

        assertThat(diff).contains("/data/value", "ClusterOverridePolicy stamp", "/spec/overriders/plaintext/0/value");
        assertThat(List.of(diff.contains("own-new"), diff.contains("stamp-new")))
                .containsExactly(showsTemplate, showsOverride);
    }

    private static TemplateRevision.Content revision(String kind, String value) {
        return Samples.read(TemplateRevision.Content.class, """
            template: {apiVersion: v1, kind: %1$s, namespace: shop, name: a}
            versions: [{apiVersion: v1, kind: %1$s, metadata: {namespace: shop, name: a}, data: {value: own-%2$s}}]
            overrides: [{metadata: {name: stamp}, spec: {overriders: {plaintext: [{path: /data/more, value: stamp-%2$s}]}}}]
            """, kind, value);
    }
}
