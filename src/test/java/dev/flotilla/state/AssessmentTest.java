package dev.flotilla.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.api.work.Work;
import dev.flotilla.detector.Verdict;
import dev.flotilla.testing.Samples;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Each row changes one thing in a workload that is settled on east and west. */
class AssessmentTest {
    private static final String RECENTLY = "2030-01-01T11:59:30Z";

    private final ObjectNode hub =
            Samples.yaml("""
        template: {apiVersion: apps/v1, kind: Deployment, metadata: {namespace: shop, name: web}}
        binding:
          metadata: {namespace: shop, name: web, generation: 1, labels: {%s: p}, annotations: {%s: shop, %s: main}}
          spec:
            resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}
            placement: {}
            clusters: [{name: east, replicas: 2}, {name: west, replicas: 1}]
          status: {schedulerObservedGeneration: 1, conditions: [{type: Scheduled, status: 'True'}]}
        policy: {metadata: {namespace: shop, name: main}, spec: {}}
        healthRule: true
        source: now
        """, Labels.POLICY_ID, Annotations.POLICY_NAMESPACE, Annotations.POLICY_NAME);

    AssessmentTest() {
        hub.withObject("/binding/metadata/annotations")
                .put(
                        Annotations.TEMPLATE_DIGEST,
                        Unstructured.of(hub.withObject("/template").deepCopy()).digest());
        Map.of("east", 2, "west", 1).forEach((name, share) -> {
            hub.withObject("/clusters")
                    .set(
                            name,
                            Samples.yaml(
                                    "{metadata: {name: %s}, spec: {}, status: {conditions: [{type: Ready, status: 'True'}]}}",
                                    name));
            hub.withObject("/works").set(name, Samples.yaml("""
                metadata: {namespace: karmada-es-%s, generation: 1, annotations: {flotilla.dev/share: '%d', flotilla.dev/source: now}}
                spec: {}
                status: {conditions: [{type: Applied, status: 'True', observedGeneration: 1}], manifestStatuses: [{health: Healthy}]}
                """, name, share));
        });
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        nothing is amiss | {} | SETTLED | every copy is applied and healthy
        a kind with no notion of health | healthRule: false | SETTLED | every copy is applied; its kind has no notion of health
        a member is away | clusters: {west: {status: {conditions: [{type: Ready, status: 'False', lastTransitionTime: '2030-01-01T11:00:00Z'}]}}} | UNKNOWN | the cluster west has been away since 2030-01-01T11:00:00Z, so the figures from there are old
        its policy is deleted | policy: null | WAITING | edits go nowhere
        and its binding knows | {policy: null, binding: {metadata: {labels: null}}} | WAITING | edits go nowhere
        its policy is edited | policy: {spec: {placement: {clusterAffinity: {}}}} | PROGRESSING | policy's latest change has not reached
        its template is edited | template: {spec: {paused: true}} | PROGRESSING | its latest change has not reached its binding
        its template is deleted | template: null | PROGRESSING | its template is deleted
        the scheduler is behind | binding: {metadata: {generation: 2}} | PROGRESSING | has not been scheduled yet
        the Works are behind | source: later | PROGRESSING | the copy in east, west is not applied yet
        a Work has another share | works: {west: {metadata: {annotations: {flotilla.dev/share: '5'}}}} | PROGRESSING | the copy in west is not applied yet
        a Work is on another revision | {revision: 2, binding: {status: {conditions: [{type: Scheduled, status: 'True'}, {type: RolledOut, status: 'True', observedGeneration: 1}]}}} | PROGRESSING | is not applied yet
        a member is behind | works: {west: {metadata: {generation: 2}}} | PROGRESSING | the copy in west is not applied yet
        a Work is missing | works: {west: null} | PROGRESSING | the copy in west is not applied yet
        a Work is surplus | binding: {spec: {clusters: [{name: east, replicas: 2}]}} | PROGRESSING | the copy in west is no longer wanted
        one that holds data stays | {binding: {spec: {clusters: [{name: east, replicas: 2}]}}, works: {west: {metadata: {annotations: {flotilla.dev/kept: holds-data}}}}} | SETTLED | a leftover stays in west
        a drain is about to move it | clusters: {west: {spec: {taints: [{key: a, effect: NoExecute}]}}} | PROGRESSING | it is about to leave west
        a member refuses it | works: {west: {status: {conditions: [{type: Applied, status: 'False', message: denied}]}}} | FAILING | its copy is refused in west, where older content runs: denied
        dispatch is suspended | works: {west: {spec: {suspendDispatching: true}}} | HELD | dispatch to west is suspended
        and it is then edited | works: {west: {metadata: {annotations: {flotilla.dev/held-back: x}}, spec: {suspendDispatching: true}}} | HELD | a change is held back from west
        a copy has drifted | works: {west: {status: {manifestStatuses: [{health: Healthy, drift: [{path: /spec/paused, manager: kubectl}]}]}}} | DRIFTED | its copy in west has drifted: /spec/paused (by kubectl)
        its health cannot be read | works: {west: {status: {manifestStatuses: [{health: Unknown}]}}} | PROGRESSING | its health in west has not been reported
        pods are starting | works: {east: {status: {manifestStatuses: [{health: Unhealthy, unhealthySince: RECENTLY, status: {replicas: 2, readyReplicas: 1}}]}}} | PROGRESSING | its pods are starting in east (1 of 2 ready)
        but not for ever | works: {east: {status: {manifestStatuses: [{health: Unhealthy, unhealthySince: '2030-01-01T11:00:00Z', status: {replicas: 2}}]}}} | UNHEALTHY | it is unhealthy in east (0 of 2 ready)
        a quota refuses its pods | works: {east: {status: {manifestStatuses: [{health: Unhealthy, unhealthySince: RECENTLY, status: {conditions: [{type: ReplicaFailure, status: 'True', reason: FailedCreate, message: exceeded quota}]}}]}}} | UNHEALTHY | in east: FailedCreate: exceeded quota
        its pods name their trouble | works: {east: {status: {manifestStatuses: [{health: Unhealthy, unhealthySince: RECENTLY, status: {replicas: 2}, troubles: [{reason: CrashLoopBackOff, message: back-off}]}]}}} | UNHEALTHY | in east (0 of 2 ready): CrashLoopBackOff: back-off
        even with no rule of health | {healthRule: false, works: {east: {status: {manifestStatuses: [{health: Healthy, troubles: [{reason: Unschedulable}]}]}}}} | UNHEALTHY | in east: Unschedulable
        every member is named | works: {east: {status: {manifestStatuses: [{health: Unhealthy}]}}, west: {status: {manifestStatuses: [{health: Unhealthy}]}}} | UNHEALTHY | it is unhealthy in east, west
        what an absent member said is old | {clusters: {west: {status: {conditions: [{type: Ready, status: Unknown}]}}}, works: {west: {status: {manifestStatuses: [{health: Unhealthy}]}}}} | UNKNOWN | the cluster west is away
        a Job has failed | {healthRule: false, binding: {spec: {resource: {apiVersion: batch/v1, kind: Job}}}, works: {west: {status: {manifestStatuses: [{health: Healthy, status: {conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded}]}}]}}}} | UNHEALTHY | BackoffLimitExceeded
        """)
    void followsFromTheEvidence(String rule, String change, State state, String cause) {
        Assessment assessment = assess(change);

        assertThat(assessment.state()).isEqualTo(state);
        assertThat(assessment.first().text()).contains(cause);
    }

    @ParameterizedTest(name = "{0} {2}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        Scheduled | False | Unschedulable | no cpu | UNPLACED | Unschedulable: no cpu
        EvictionBlocked | True | NoReplacement | The copy in west stays, because of this. | HELD | its eviction is blocked: the copy in west stays, because of this
        WorkRefused | True | SyncWorkFailed | The Work for west cannot be written: no such path. | FAILING | its Work for west cannot be written, so older content runs there: no such path
        WorkTooLarge | True | SizeLimitExceeded | The Work for east, north cannot be written: too large. | FAILING | so older content runs in east: too large
        UpdateRefused | True | GetReplicasFailed | error at line 3 | FAILING | its copies stay as they are: error at line 3
        MoveWaiting | True | DeletionHeld | The copy in north is held. | HELD | the copy in north is held
        MoveWaiting | True | AwaitsHealth | The copy in north is held. | PROGRESSING | the copy in north is held
        RolledOut | False | RolledBack | Revision 2 failed. | FAILING | revision 2 failed
        RolledOut | False | AwaitingApproval | Revision 2 waits. | HELD | revision 2 waits
        RolledOut | True | Complete | Of an earlier generation. | PROGRESSING | has not reached its rollout
        """)
    void followsFromTheBindingsConditions(
            String type, String status, String reason, String message, State state, String cause) {
        hub.withArray("/binding/status/conditions")
                .insertObject(0)
                .put("type", type)
                .put("status", status)
                .put("reason", reason)
                .put("message", message);

        followsFromTheEvidence(type, "{}", state, cause);
    }

    @Test
    void theWorstComesFirstAndTheRestIsKept() {
        Assessment assessment = assess("""
            clusters: {west: {status: {conditions: [{type: Ready, status: 'False'}]}}}
            works: {east: {spec: {suspendDispatching: true}, status: {manifestStatuses: [{health: Unhealthy}]}}}
            """);

        assertThat(assessment.causes())
                .extracting(Cause::state)
                .containsExactly(State.UNHEALTHY, State.UNKNOWN, State.HELD);
        assertThat(assessment.copies()).extracting(CopyState::health).containsExactly(Health.UNHEALTHY, Health.UNKNOWN);
    }

    @Test
    void aKindWithNoNotionOfHealthHasNoHealthyCopy() {
        assertThat(assess("healthRule: false").copies())
                .extracting(CopyState::health)
                .containsOnly(Health.UNKNOWN);
    }

    @Test
    void itSaysWhenTimeAloneWillChangeIt() {
        assertThat(assess("{}").expiry()).isNull();
        assertThat(assess(
                                "works: {east: {status: {manifestStatuses: [{health: Unhealthy, unhealthySince: RECENTLY}]}}}")
                        .expiry())
                .isEqualTo(Instant.parse(RECENTLY).plus(CopyCauses.TIME_TO_START));
    }

    private Assessment assess(String change) {
        merge(hub, Samples.yaml(change.replace("RECENTLY", "'" + RECENTLY + "'")));
        Policy holder = hub.has("policy") ? Json.read(hub.get("policy"), Policy.class) : null;
        return Assessment.of(new Evidence(
                Json.read(hub.get("binding"), Binding.class),
                hub.get("template") instanceof ObjectNode template ? Unstructured.of(template) : null,
                new Verdict(
                        holder == null ? Verdict.Outcome.NO_POLICY : Verdict.Outcome.KEPT,
                        holder,
                        List.of(),
                        List.of()),
                hub.get("works")
                        .valueStream()
                        .map(work -> Json.read(work, Work.class))
                        .toList(),
                name -> Optional.ofNullable(hub.get("clusters").get(name))
                        .map(cluster -> Json.read(cluster, Cluster.class)),
                cluster -> hub.get("source").asString(),
                hub.path("revision").asInt(0),
                hub.get("healthRule").asBoolean(),
                Samples.NOW));
    }

    private static void merge(ObjectNode target, JsonNode patch) {
        patch.forEachEntry((field, value) -> {
            if (value.isNull()) {
                target.remove(field);
            } else if (value.isObject()) {
                merge(target.withObjectProperty(field), value);
            } else {
                target.set(field, value);
            }
        });
    }
}
