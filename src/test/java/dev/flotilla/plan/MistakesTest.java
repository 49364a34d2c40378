package dev.flotilla.plan;

import static dev.flotilla.plan.Hubs.EAST;
import static dev.flotilla.plan.Hubs.NOW;
import static dev.flotilla.plan.Hubs.PLANNER;
import static dev.flotilla.plan.Hubs.SECRET;
import static dev.flotilla.plan.Hubs.WEB;
import static dev.flotilla.plan.Hubs.WEB_ID;
import static dev.flotilla.plan.Hubs.WEST;
import static dev.flotilla.plan.Hubs.policy;
import static dev.flotilla.plan.Hubs.settled;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Work;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MistakesTest {
    private static final String BUDGET =
            "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: %s, selector: {matchLabels: {app: web}}}}";
    private static final String LABELLED = WEB.replace("template: {", "template: {metadata: {labels: {app: web}}, ");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        placement: {clusterAffinity: {clusterNames: [east, wset]}}                                    | west
        placement: {clusterAffinity: {exclude: [wst]}}                                                | west
        placement: {clusterAffinities: [{affinityName: a, clusterNames: [east1]}]}                    | east
        placement: {replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [north]}, weight: 1}]}}} | ''
        suspension: {dispatchingOnClusters: {clusterNames: [East]}}                                   | east
        """)
    void aClusterThatDoesNotExistIsNamedWhereverItIsWritten(String spec, String meant) {
        assertThat(in(EAST, WEST, WEB, policy(spec))).singleElement().satisfies(mistake -> {
            assertThat(mistake.severity()).isEqualTo(Mistake.Severity.ERROR);
            assertThat(mistake.message()).contains("no Cluster has that name");
            assertThat(mistake.cluster()).isEqualTo(meant);
        });
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', textBlock = """
        apps/v1              | Deployments     | did you mean apps/v1 Deployment?
        v1                   | ConfgMap        | did you mean v1 ConfigMap?
        v1                   | Sercet          | did you mean v1 Secret?
        v1                   | Deployment      | did you mean apps/v1 Deployment?
        networking.k8s.io/v1 | NetworkPolicies | did you mean networking.k8s.io/v1 NetworkPolicy?
        example.com/v1       | TCPRoutes       | did you mean example.com/v1 TCPRoute?
        batch/v1             | Nothing         | which does not exist
        example.com/v1       | TLSRoute        |
        other.com/v1         | Services        |
        apps/v1              | StatefulSet     |
        """)
    void aMisspeltKindIsToldFromOneThatIsMerelyAbsent(String apiVersion, String kind, String ending) {
        String selecting = policy(
                "PropagationPolicy", "p", "resourceSelectors: [{apiVersion: " + apiVersion + ", kind: " + kind + "}]");

        List<Mistake> found = in(EAST, selecting, "{apiVersion: example.com/v1, kind: TCPRoute, metadata: {name: a}}");

        assertThat(found)
                .hasSize(ending == null ? 0 : 1)
                .allSatisfy(mistake -> assertThat(mistake.message()).endsWith(ending));
    }

    @Test
    void soIsATemplatesOwn() {
        assertThat(in("{apiVersion: v1, kind: ConfgMap, metadata: {name: a}}"))
                .extracting(Mistake::toString)
                .containsExactly(
                        "mistake: ConfgMap shop/a has the kind v1 ConfgMap, which does not exist; did you mean v1 ConfigMap?");
    }

    @Test
    void aDependencyMustExistUnlessItIsOptionalOrOutOfSight() {
        String following = policy("propagateDeps: true");

        assertThat(in(EAST, WEB, following))
                .extracting(Mistake::message)
                .containsExactly("depends on Secret shop/key, which does not exist");
        assertThat(in(EAST, WEB, SECRET, following)).isEmpty();
        assertThat(in(EAST, WEB, policy(""))).isEmpty();
        assertThat(in(EAST, WEB.replace("name: key", "name: key, optional: true"), following))
                .isEmpty();
        assertThat(new Mistakes(settled(EAST, WEB, following).withHorizon(new Horizon(Set.of(), id -> false))).all())
                .isEmpty();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        more than a share              | 4     | replicaScheduling: {} | 4 in east, whose share is 3; 4 in west, whose share is 3
        as much as a share             | 3     | replicaScheduling: {} |
        a percentage                   | '"90%"' | replicaScheduling: {} |
        every cluster has all replicas | 4     | clusterAffinity: {}   |
        """)
    void aDisruptionBudgetIsJudgedByEachShare(String rule, String number, String placement, String shortfall) {
        Snapshot hub = settled(
                EAST,
                WEST,
                LABELLED,
                BUDGET.formatted(number),
                policy("placement: {" + placement + "}"),
                policy(
                        "PropagationPolicy",
                        "budgets",
                        "resourceSelectors: [{apiVersion: policy/v1, kind: PodDisruptionBudget}]"));

        List<Mistake> found = new Mistakes(hub).all();

        assertThat(found)
                .hasSize(shortfall == null ? 0 : 1)
                .allSatisfy(mistake ->
                        assertThat(mistake.toString()).startsWith("warning").contains(shortfall));
        assertThat(new Explainer(PLANNER)
                        .explain(hub, WEB_ID, NOW)
                        .orElseThrow()
                        .mistakes())
                .isEqualTo(found);
    }

    @Test
    void aCronJobInSeveralClustersSaysSo() {
        String cron = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: bill}, spec: {}}";
        String everywhere =
                policy("PropagationPolicy", "p", "resourceSelectors: [{apiVersion: batch/v1, kind: CronJob}]");

        assertThat(in(EAST, WEST, cron, everywhere))
                .singleElement()
                .asString()
                .startsWith("warning: CronJob shop/bill runs in each of east, west");
        assertThat(in(EAST, cron, everywhere)).isEmpty();
    }

    @Test
    void labelsThatDoNotReachAMembersOwnNamespaceAreAWarningOnItsWorkloadsToo() {
        Snapshot hub = settled(
                EAST,
                WEB,
                policy(""),
                "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {security: strict}}}");
        var refused = new Work.Status(
                List.of(Condition.of(Work.APPLIED, false, "AppliedFailed", Work.NAME_TAKEN, NOW)), List.of());
        Snapshot taken = hub.withWorks(hub.works().stream()
                .map(work -> work.binding().isEmpty() ? work.withStatus(refused) : work)
                .toList());

        assertThat(new Mistakes(hub).all()).isEmpty();
        assertThat(new Explainer(PLANNER)
                        .explain(taken, WEB_ID, NOW)
                        .orElseThrow()
                        .mistakes())
                .singleElement()
                .asString()
                .startsWith("warning: Namespace shop has labels (security) that do not reach east");
    }

    @Test
    void anExplanationBlamesTheMisspeltPolicyOfItsOwnNamespaceOnly() {
        String misspelt = policy("").replace("kind: Deployment", "kind: Deployments");
        String foreign = policy("placement: {clusterAffinity: {clusterNames: [north]}}")
                .replace("name: main", "name: theirs, namespace: bank");

        Explanation explanation = new Explainer(PLANNER)
                .explain(settled(EAST, WEB, misspelt, foreign), WEB_ID, NOW)
                .orElseThrow();

        assertThat(explanation.policies())
                .extracting(verdict -> verdict.policy().toString())
                .containsExactly("shop/main");
        assertThat(explanation.mistakes())
                .extracting(mistake -> mistake.subject().name())
                .containsExactly("main");
    }

    private static List<Mistake> in(String... documents) {
        return new Mistakes(settled(documents)).all();
    }
}
