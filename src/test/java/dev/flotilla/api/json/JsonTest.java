package dev.flotilla.api.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.LabelSelector;
import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.policy.Toleration;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    @Test
    void absentTextsAndCollectionsReadAsEmptyAndAreOmitted() {
        String json = """
                {"metadata":{"name":"web"},"spec":{"resource":{"apiVersion":"v1","kind":"Pod","name":"web"},\
                "conflictResolution":"Abort"},"status":{}}""";
        Binding binding = Json.read(Json.parse(json), Binding.class);
        assertThat(binding.spec().clusters()).isEmpty();
        assertThat(binding.spec().schedulerName()).isEmpty();
        assertThat(Json.text(binding)).isEqualTo(json);
    }

    @Test
    void meaningfulZerosAndEmptiesAreKept() {
        assertThat(Json.text(new Toleration("", "Exists", "", "", 0L)))
                .isEqualTo("{\"operator\":\"Exists\",\"tolerationSeconds\":0}");
        assertThat(Json.text(new LabelSelector(Map.of("bare", ""), List.of())))
                .isEqualTo("{\"matchLabels\":{\"bare\":\"\"}}");
        assertThat(Json.text(new Component("idle", 0, null))).isEqualTo("{\"name\":\"idle\",\"replicas\":0}");
        assertThat(Json.text(new MemberStatus("east", RawJson.of(Json.object()), false, "", null)))
                .isEqualTo("{\"clusterName\":\"east\",\"status\":{}}");
    }

    @Test
    void aManifestComesBackExactly() {
        String json = """
                {"manifests":[{"apiVersion":"v1","big":9007199254740993,"kind":"X","list":[],"map":{},"none":null}]}""";
        assertThat(Json.text(Json.read(Json.parse(json), Work.Workload.class))).isEqualTo(json);
    }

    @Test
    void theStoredDigestKeepsItsDefinition() {
        assertThat(Json.digest(Json.parse("{\"b\":1,\"a\":2}"))).isEqualTo("d3626ac30a87e6f7a6428233");
    }

    @ParameterizedTest
    @CsvSource({"1Gi,512Mi,1536Mi", "250m,2,2250m", "0,1024Mi,1Gi", "500,500,1k", "0.5,0,500m", "512Ti,512Ti,1Pi"})
    void quantitiesAddUpCanonically(String left, String right, String sum) {
        assertThat(Quantities.add(new Quantity(left), new Quantity(right))).hasToString(sum);
    }
}
