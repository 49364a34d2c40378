package dev.flotilla.admin.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.work.Binding;
import dev.flotilla.state.Assessment;
import dev.flotilla.state.Cause;
import dev.flotilla.state.CopyState;
import dev.flotilla.state.Report;
import dev.flotilla.state.State;
import dev.flotilla.state.Workload;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadPageTest {
    @Test
    void eachCountIgnoresItsOwnFilterAndThePage() {
        WorkloadPage page = WorkloadPage.of(
                IntStream.range(0, 10).mapToObj(WorkloadPageTest::workload),
                "c0",
                State.SETTLED,
                new Page.Window(1, 2));

        assertThat(page.total()).isEqualTo(4);
        assertThat(page.items()).extracting(WorkloadSummary::name).containsExactly("web-4", "web-6");
        assertThat(page.byCluster()).isEqualTo(Map.of("c0", 4, "c1", 5));
        assertThat(page.byState()).isEqualTo(Map.of(State.SETTLED, 4, State.HELD, 1));
    }

    @ParameterizedTest
    @CsvSource({
        ",,,,,true",
        "shop,deployment,' WEB  shop/',,,true",
        "sho,,,,,false",
        ",Service,,,,false",
        ",,web api,,,false",
        ",,,HO,ploy,true",
        ",,,,deployments,true",
        ",,,bank,,false",
        ",,,,svc,false"
    })
    void filters(String namespace, String kind, String search, String namespacePart, String kindPart, boolean shown) {
        Map<String, ResourceType> kinds = Map.of("deployments", Kinds.DEPLOYMENT, "svc", Kinds.SERVICE);

        assertThat(new TemplateFilter(namespace, kind, search, namespacePart, kindPart)
                        .matcher(name -> Optional.ofNullable(kinds.get(name)))
                        .test(new ObjectId("apps/v1", "Deployment", "shop", "web")))
                .isEqualTo(shown);
    }

    private static Workload workload(int index) {
        Binding binding = Samples.read(
                Binding.class,
                "{metadata: {name: web}, spec: {resource: {apiVersion: v1, kind: Pod, name: web-%d}}}",
                index);
        var copy = new CopyState("c" + index % 2, 1, CopyState.Phase.APPLIED, "", null, Report.NONE);
        return new Workload(
                binding,
                binding.templateId(),
                new Assessment(
                        List.of(new Cause(index == 0 ? State.HELD : State.SETTLED, "", "")), List.of(copy), null));
    }
}
