package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.ok;
import static dev.flotilla.admin.Tenant.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ShownValues;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.KubernetesYaml;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.testing.Outcome;
import dev.flotilla.testing.RunningControlPlane;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the dashboard, the commands and the metrics say of things that are broken. The tests that change them come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StatesIT {
    private static final String ALL =
            "{apiGroups: ['', apps, work.karmada.io, policy.karmada.io, flotilla.dev], resources: ['*'], verbs: [get, list]}";

    /** For each workload, its state and then parts of its first cause. */
    private static final Map<String, List<String>> EXPECTED = Map.ofEntries(
            Map.entry("Deployment/web", List.of("Settled", "applied and healthy")),
            Map.entry("ConfigMap/plain", List.of("Settled", "no notion of health")),
            Map.entry(
                    "Deployment/overridden",
                    List.of("Failing", "older content runs there", "troubles/overridden", "/spec/absent")),
            Map.entry("ConfigMap/large", List.of("Failing", "the hub refuses it", "etcdserver: request is too large")),
            Map.entry("Secret/refused", List.of("Failing", "ValidatingAdmissionPolicy 'no-secrets'")),
            Map.entry("Deployment/suspended", List.of("Held", "change is held back from member1")),
            Map.entry("Deployment/staged", List.of("Held", "waits in stage production")),
            Map.entry("Deployment/orphan", List.of("Waiting", "edits go nowhere")),
            Map.entry(
                    "Deployment/broken",
                    List.of("Unhealthy", "member1 (2 of 2 ready, 2 on an older version), member2", "ImagePullBackOff")),
            Map.entry("Deployment/greedy", List.of("Unhealthy", "1 on an older version", "exceeded quota: disk")),
            Map.entry("ConfigMap/drifted", List.of("Drifted", "/data/value")));

    private static Browser browser;
    private static Troubles troubles;
    private static Standby standby;
    private static Tenant shop;
    private static String viewer;

    @BeforeAll
    static void breakThings(@TempDir Path folder) throws IOException {
        browser = new Browser(folder);
        troubles = new Troubles();
        shop = troubles.shop;
        viewer = shop.token("viewer", ALL, "");
        standby = new Standby(shop.fleet);
    }

    @AfterAll
    static void clear() throws Exception {
        for (AutoCloseable each : Arrays.asList(browser, standby, troubles)) {
            if (each != null) {
                each.close();
            }
        }
    }

    @AfterEach
    void nothingWentWrong() {
        browser.block();
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    @Order(1)
    void theListExplainAndTheGaugeAgree() {
        EXPECTED.forEach((workload, expected) -> soon().untilAsserted(() -> {
            String[] parts = workload.split("/", 2);
            JsonNode listed = ok(shop.get(shop.admin, "/api/v1/workloads?search=troubles/" + parts[1]))
                    .at("/items/0");
            ObjectNode explained = ok(shop.get(viewer, "/api/v1/explain" + shop.query(parts[0], parts[1])));

            assertThat(listed.path("cause").asString()).as(workload).contains(expected.subList(1, expected.size()));
            assertThat(listed.path("state").asString()).isEqualToIgnoringCase(expected.get(0));
            assertThat(List.of(explained.get("state"), explained.get("summary")))
                    .containsExactly(listed.get("state"), listed.get("cause"));
        }));
        assertThat(flotilla("explain", "deployment/suspended").success())
                .startsWith("Deployment troubles/suspended: a change is held back")
                .contains("state: held");
        soon().untilAsserted(() -> {
            JsonNode byState = ok(shop.get(shop.admin, "/api/v1/workloads")).path("byState");
            assertThat(shop.get(shop.admin, "/actuator/prometheus").body())
                    .contains(Stream.of("failing", "held", "unhealthy")
                            .map(state -> "flotilla_workloads{state=\"" + state + "\"} "
                                    + byState.path(state.toUpperCase(Locale.ROOT))
                                            .asInt() + ".0")
                            .toList());
        });
    }

    @Test
    @Order(2)
    void anAdministratorSeesEachCause() throws IOException {
        signIn(shop.server, shop.admin);
        browser.awaitText("1 deletion is held");
        assertThat(ok(shop.get(shop.admin, "/api/v1/waitinglist?limit=1000")).findValuesAsString("name"))
                .doesNotContain("kubernetes", "10.96.0.1", "system-cluster-critical", "system-node-critical");
        browser.look("troubled-fleet");
        assertListsEachCause(shop.server);
        browser.look("troubled-workloads");

        open(
                shop.server,
                "workload" + shop.query("Deployment", "overridden"),
                "Out of date",
                "older content runs there");
        assertThat(browser.text(".members")).doesNotContain("Applied");
        browser.look("overridden");
        open(shop.server, "workload" + shop.query("Deployment", "broken"), "ImagePullBackOff", "2 of 2 ready");
        browser.look("broken");
        open(shop.server, "workload" + shop.query("ConfigMap", "plain"), "no notion of health");
        assertThat(browser.text()).doesNotContain("Healthy");
        open(
                shop.server,
                "waiting?namespace=troubles",
                "nearly does, but it selects v1 ConfgMap",
                "names the cluster membr2",
                "did you mean member2?");
        browser.look("waiting");
        open(shop.server, "drift", "/data/value", "meddled");
        browser.look("drift");
        open(shop.server, "cluster?name=member1", "Push", "CompleteAPIEnablements", "Failing");
        browser.look("cluster");
        browser.press("Search member1 for leftovers");
        browser.awaitTextIn("dialog", "troubles/protected");
        browser.look("leftovers");
        browser.click("dialog button");
    }

    @Test
    @Order(3)
    void aTenantOnAStandbySeesTheSameAndIsOfferedNoMoreThanItsRights() throws IOException {
        signIn(standby.server, viewer);
        assertThat(browser.text("nav"))
                .contains("Workloads", "Rollouts", "What-if")
                .doesNotContain("Informers", "Customizations");
        assertListsEachCause(standby.server);

        open(standby.server, "workloads?state=unhealthy", "greedy");
        assertThat(browser.text("tbody")).doesNotContain("overridden");
        open(standby.server, "waiting", "names the cluster membr2");
        assertThat(browser.text()).doesNotContain("member2");
        open(standby.server, "drift", "/data/value", ShownValues.HIDDEN);
        for (List<String> page : List.of(
                List.of("workload" + shop.query("Deployment", "web"), "applied and healthy"),
                List.of("rollout" + shop.query("Deployment", "staged"), "nginx:1.28"),
                List.of("deletions", "troubles/braked"))) {
            open(standby.server, page.get(0), page.get(1));
            assertThat(browser.text("[data-action]")).as(page.get(0)).isEmpty();
        }
        open(standby.server, "what-if", "Namespace, for what names none");
        assertThat(browser.text("main")).doesNotContain("Drain");
        propose("", "deployment/web");
        browser.awaitText("3 deleted");
    }

    @Test
    @Order(4)
    void aWhatIfShowsWhatWouldMove() throws IOException {
        signIn(standby.server, shop.admin);
        open(standby.server, "what-if", "Drain");
        ObjectNode narrowed = Json.tree(Kinds.POLICY.gvk())
                .setAll(Samples.policy(
                        shop.namespace,
                        Kinds.DEPLOYMENT,
                        "web",
                        "{replicaScheduling: {}, clusterAffinity: {clusterNames: [member1, membr2]}}"));

        propose(KubernetesYaml.write(narrowed), "");

        browser.awaitText("did you mean member2?", "2 deleted", "replicas 2 → 6");
        browser.look("what-if");
        Outcome strict = flotilla("plan", "--strict", "--delete", "deploy/web");
        assertThat(strict.success()).contains("DELETE in member3", "3 deleted");
    }

    @Test
    @Order(5)
    void aRolloutAndHeldDeletionsAreApprovedOnAStandby() throws IOException {
        signIn(standby.server, shop.admin);
        open(standby.server, "rollouts", "Awaiting approval", "1 → 2");
        browser.look("rollouts");
        open(
                standby.server,
                "rollout" + shop.query("Deployment", "staged"),
                "canary",
                "Passed",
                "needs approval",
                "nginx:1.27",
                "nginx:1.28");
        browser.look("rollout");
        browser.press("Approve");
        browser.press("Confirm: Approve");
        browser.awaitText("Approve production by admin");

        open(
                standby.server,
                "deletions",
                "troubles/braked",
                "troubles/protected",
                "Take the deletion-protected label off");
        browser.look("deletions");
        browser.press("Approve troubles in member1");
        browser.press("Confirm: Delete them");
        browser.awaitText("Approved the deletion of 1 copy");
    }

    @Test
    @Order(6)
    void aDrainIsForecastBlockedAndUndone() throws IOException {
        signIn(shop.server, shop.admin);
        try {
            browser.press("Drain member2");
            browser.awaitText("Will move");
            assertThat(browser.text("[aria-label='Will move']")).contains("troubles/web, 2 replicas");
            assertThat(browser.text("[aria-label='Will stay']")).contains("troubles/pinned", "nowhere else");
            assertThat(browser.text("[aria-label^='Will go']")).contains("troubles/staged");
            browser.look("drain");
            browser.press("Confirm: Drain");

            soon().untilAsserted(() ->
                    assertThat(browser.text("[aria-label=member2]")).contains("Draining", "blocked", "nowhere else"));
            browser.look("draining");
            assertThat(shop.hub.fetch(
                            "/apis/cluster.karmada.io/v1alpha1/clusters/member2",
                            "application/json;as=Table;v=v1;g=meta.k8s.io"))
                    .asString()
                    .contains("\"NoSchedule\",\"NoExecute\"");
            open(shop.server, "workloads?search=troubles/pinned", "Held", "eviction is blocked");
            soon().until(() -> !shop.running().containsKey("member2/web"));

            open(shop.server, "fleet", "Draining");
            browser.press("Uncordon member2");
            browser.press("Confirm: Bring them back");
            soon().untilAsserted(() -> assertThat(shop.running()).containsEntry("member2/web", 2));
        } finally {
            shop.post(shop.admin, "/api/v1/clusters/member2/uncordon", "");
        }
        assertThat(flotilla("reschedule", "--cluster", "member3").success())
                .contains("1 workload in troubles that may use member3");
    }

    @Test
    @Order(7)
    void withNoAnswerAnActionMayStillHappenAndThePageIsStale() throws IOException {
        signIn(shop.server, shop.admin);
        browser.block("*/cordon");
        browser.press("Cordon member1");
        browser.awaitText("The action may still happen");

        browser.block("*/api/*");
        browser.awaitText("This is the answer of");
        browser.look("stale");
        assertThat(browser.text("[data-action]:enabled")).isEmpty();
        assertThat(browser.evaluate("getComputedStyle(document.querySelector('#trouble')).position")
                        .asString())
                .isEqualTo("sticky");
    }

    @Test
    @Order(8)
    void aMemberThatIsAwayShowsEverywhere() throws IOException {
        signIn(standby.server, shop.admin);
        shop.fleet.killApiServer("member3");
        try {
            browser.awaitText("so these figures are old", "which may be running");
            browser.look("away");
            open(
                    standby.server,
                    "workload" + shop.query("Deployment", "web"),
                    "Unknown",
                    "The cluster member3 has been away since",
                    "figures from there are old");
            browser.look("unknown");
            open(standby.server, "informers?search=deployments", "member3");
            soon().untilAsserted(() -> assertThat(browser.text("tbody tr")).contains("member3", "has been away since"));
            browser.look("troubled-informers");
        } finally {
            shop.fleet.restartApiServer("member3");
            shop.fleet.startControlPlane();
        }
        assertThat(standby.server.context().getBean(Dispatcher.class).leading()).isFalse();
    }

    private static void assertListsEachCause(RunningControlPlane server) {
        int[] tiles = browser.evaluate(
                        "[...document.querySelectorAll('.tile strong')].map(tile => Number(tile.innerText))")
                .valueStream()
                .mapToInt(JsonNode::asInt)
                .toArray();
        assertThat(IntStream.of(tiles).skip(1).sum()).isPositive().isEqualTo(tiles[0]);

        open(server, "workloads?namespace=troubles", "overridden");
        Map<String, String> rows = Json.strings(
                browser.evaluate(
                        "Object.fromEntries([...document.querySelectorAll('tbody tr')].map(row => [row.cells[2].innerText + '/' + row.cells[0].innerText, row.innerText]))"));
        EXPECTED.forEach((workload, expected) -> assertThat(rows.get(workload))
                .contains(expected.get(0).equals("Settled") ? expected.subList(0, 1) : expected));
    }

    private static void propose(String objects, String deleted) {
        Map.of("objects", objects, "delete", deleted, "namespace", shop.namespace)
                .forEach((name, value) -> browser.evaluate(
                        "Object.assign(document.querySelector('[name=%s]'), {value: %s}).dispatchEvent(new Event('input'))"
                                .formatted(name, Json.text(value))));
        browser.press("Show what would change");
    }

    private static void signIn(RunningControlPlane server, String token) {
        browser.open(server.uri("/#token=" + token));
        browser.awaitText("Drifted", "Unplaced");
    }

    private static void open(RunningControlPlane server, String page, String... expected) {
        browser.open(server.uri("/#/" + page));
        browser.awaitText(expected);
    }

    private static Outcome flotilla(String... command) {
        return Outcome.ofFlotilla(Stream.concat(
                        Stream.of(command),
                        Stream.of("-n", shop.namespace, "--kubeconfig=" + shop.fleet.kubeconfig(TestFleet.HUB)))
                .toArray(String[]::new));
    }
}
