package dev.flotilla.feature.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.Flow;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.scheduler.Fleet;
import dev.flotilla.scheduler.Placer;
import dev.flotilla.scheduler.RefusedException;
import dev.flotilla.scheduler.Scheduling;
import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaTest {
    private static final Quota.Assignment EAST = new Quota.Assignment("east", cpu("1"));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        growing up to the limit is allowed    | cpu          | 1    | 2 | 6 | true
        one replica more is not               | cpu          | 1    | 2 | 7 | false
        a new binding counts in full          | cpu          | 1    |   | 7 | false
        requests.cpu means cpu                | requests.cpu | 1    | 2 | 7 | false
        other resources are not limited       | memory       | 1    | 2 | 7 | true
        shrinking over the limit is allowed   | cpu          | 100m | 5 | 4 | true
        standing over the limit is allowed    | cpu          | 100m | 5 | 5 | true
        """)
    void guardsPlacements(String rule, String resource, String limit, Integer before, int after, boolean allowed) {
        Binding stored = before == null ? null : binding("web", "100m", before);
        QuotaGate gate = gate(quota(Map.of(resource, new Quantity(limit))), stored);
        assertThat(gate.objection(stored, binding("web", "100m", after)).isEmpty())
                .isEqualTo(allowed);
    }

    @Test
    void refusesLargerReplicasOutrightUnlessFewerOfThemFit() {
        Binding stored = binding("web", "100m", 4);
        QuotaGate gate = gate(quota(cpu("1")), stored);
        var scheduling = new Scheduling(new Placer(false), List.of(gate));
        Binding larger = binding("web", "200m", 4);
        Binding claimed = larger.withMetadata(larger.metadata().withLabel(Labels.POLICY_ID, "id"))
                .withSpec(larger.spec().withReplicas(4).withPlacement(Placement.ANYWHERE));
        Fleet fleet = Fleet.assumingApis(List.of(Flow.read(Cluster.class, "{metadata: {name: east}, spec: {}}")));
        assertThatThrownBy(() -> scheduling.decide(stored, claimed, fleet, List.of(), Instant.EPOCH))
                .isInstanceOf(RefusedException.class)
                .hasMessage(
                        "FederatedResourceQuota shop/team allows 1 of cpu, and this would bring the namespace to 1200m");
        assertThat(gate.objection(stored, binding("web", "200m", 3))).isEmpty();
    }

    @Test
    void countsEveryComponentInEveryCluster() {
        BindingSpec spec = binding("flink", "9", 0)
                .spec()
                .withClusters(List.of(new TargetCluster("east", 0), new TargetCluster("west", 0)))
                .withComponents(List.of(
                        new Component("manager", 1, new Component.Requirements(null, cpu("50m"), "")),
                        new Component("worker", 3, new Component.Requirements(null, cpu("100m"), ""))));
        assertThat(Accounting.usage(spec)).isEqualTo(cpu("700m"));
    }

    @Test
    void reportsRequestsAndWhatOnlyMembersCanCount() {
        Quota quota = quota(Map.of("cpu", new Quantity("1"), "memory", new Quantity("1Gi"), "pods", new Quantity("9")));
        var east = new Quota.ClusterUsage(
                "east", Map.of(), Map.of("cpu", new Quantity("100m"), "pods", new Quantity("1")));
        assertThat(Accounting.status(quota, cpu("300m"), List.of(east)).overallUsed())
                .isEqualTo(Map.of("cpu", new Quantity("300m"), "pods", new Quantity("1")));
    }

    @Test
    void findsOverassignedResources() {
        List<Quota.Assignment> both = List.of(EAST, new Quota.Assignment("west", cpu("1")));
        assertThat(Accounting.overassigned(new Quota.Spec(cpu("2"), both))).isEmpty();
        assertThat(Accounting.overassigned(new Quota.Spec(cpu("1500m"), both))).containsExactly("cpu");
    }

    @Test
    void changesAWorkOnlyWhenItsLimitsChange() {
        Work work = QuotaWorks.create(quota(cpu("8")), EAST, name -> false);
        assertThat(QuotaWorks.quotaOf(work)).contains(new Key("shop", "team"));
        assertThat(QuotaWorks.update(work, new Quota.Assignment("east", cpu("1000m"))))
                .isEqualTo(work);
        Work raised = QuotaWorks.update(work, new Quota.Assignment("east", cpu("2")));
        assertThat(raised.manifests().get(0).tree().at("/spec/hard/cpu").asString())
                .isEqualTo("2");
    }

    /** Another workload takes 400m. */
    private static QuotaGate gate(Quota quota, Binding stored) {
        return new QuotaGate(
                namespace -> List.of(quota),
                namespace -> Stream.concat(Stream.of(binding("other", "100m", 4)), Stream.ofNullable(stored))
                        .toList(),
                new QuotaGate.Usage() {
                    @Override
                    public Map<String, Quantity> asked(Binding binding) {
                        return Accounting.usage(binding.spec());
                    }

                    @Override
                    public Map<String, Quantity> taken(Binding binding) {
                        return asked(binding);
                    }
                });
    }

    private static Quota quota(Map<String, Quantity> overall) {
        return new Quota(Meta.named(new Key("shop", "team")), new Quota.Spec(overall, List.of()), null);
    }

    private static Binding binding(String name, String request, int replicas) {
        return new Binding(
                Meta.named(new Key("shop", name)),
                BindingSpec.of(new BindingSpec.Reference("apps/v1", "Deployment", "shop", name, "", ""))
                        .withReplicaRequirements(new ReplicaRequirements(null, cpu(request), "", ""))
                        .withClusters(List.of(new TargetCluster("east", replicas))),
                BindingStatus.EMPTY);
    }

    private static Map<String, Quantity> cpu(String amount) {
        return Map.of("cpu", new Quantity(amount));
    }
}
