package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.ok;
import static dev.flotilla.admin.Tenant.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.admin.rest.Actions;
import dev.flotilla.admin.rest.ClusterSummary;
import dev.flotilla.admin.rest.Page;
import dev.flotilla.admin.rest.Waiting;
import dev.flotilla.admin.rest.WorkloadPage;
import dev.flotilla.admin.rest.WorkloadSummary;
import dev.flotilla.admin.security.BodyLimitFilter;
import dev.flotilla.api.core.FieldChange;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ShownValues;
import dev.flotilla.api.json.Json;
import dev.flotilla.plan.Difference;
import dev.flotilla.plan.Explanation;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.io.ByteArrayInputStream;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;
import tools.jackson.databind.node.ObjectNode;

class AccessIT {
    private static final String READER =
            "{apiGroups: [apps, work.karmada.io, policy.karmada.io], resources: ['*'], verbs: [get, list]}";
    private static final String PASSWORD = "aHVudGVyMg==";

    private static Tenant shop;
    private static Tenant vault;
    private static String reader;

    @BeforeAll
    static void populate() {
        shop = new Tenant("access-shop");
        vault = new Tenant("access-vault");
        reader = shop.token("reader", READER, "");
        shop.deploy("web", 1, Tenant.FIRST);
        vault.deploy("lost", 1, Tenant.FIRST);
        for (Tenant tenant : List.of(shop, vault)) {
            tenant.create(Kinds.DEPLOYMENT, Samples.deployment(tenant.namespace, "idle", 1));
        }
        // The other namespace's policy would select it, and is not blamed even to an administrator.
        shop.create(Kinds.DEPLOYMENT, Samples.deployment(shop.namespace, "lost", 1));
        shop.create(Kinds.POLICY, Samples.policy(shop.namespace, Kinds.SECRET, "", Tenant.FIRST));
        shop.create(Kinds.SECRET, secret(PASSWORD));
        shop.create(Kinds.CLUSTER_OVERRIDE, Samples.yaml("""
                metadata: {name: access-stamp}
                spec:
                  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, namespace: access-shop}]
                  overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {stamp: vault-value}}]}}]
                """));
        shop.awaitSettled(2);
        vault.awaitSettled(1);
    }

    @AfterAll
    static void clear() {
        shop.close();
        vault.close();
    }

    @Test
    void everyRouteButHealthNeedsATokenAndRights() {
        String nobody = shop.token("nobody", "", "");
        List<String> guarded = routes().stream()
                .filter(route -> !route.contains("/actuator/health"))
                .toList();
        assertThat(guarded).contains("GET /actuator/prometheus", "GET /actuator/informers", "POST /api/v1/plan");
        for (String route : guarded) {
            String[] parts = route.replace("{name}", "member1").split(" ", 2);
            Function<String, HttpResponse<String>> call = token ->
                    shop.send(token, parts[0], parts[1] + shop.query("deployment", "web"), BodyPublishers.noBody());
            assertProblem(call.apply(null), 401);
            assertProblem(call.apply("forged"), 401);
            assertProblem(call.apply(nobody), 403);
        }
        for (String open : List.of("/", "/dashboard/app.js", "/actuator/health", "/actuator/health/readiness")) {
            HttpResponse<String> reply = shop.get(null, open);
            assertThat(reply.statusCode()).as(open).isEqualTo(200);
            assertThat(reply.headers().map())
                    .containsKey("content-security-policy")
                    .doesNotContainKey("set-cookie");
        }
    }

    @Test
    void theOpenApiDocumentHasTheRealRoutesAndFields() {
        ObjectNode document = ok(shop.get(reader, "/api/v1/openapi.json"));
        var described = new TreeSet<String>();
        document.path("paths")
                .forEachEntry((path, methods) -> methods.propertyNames()
                        .forEach(method -> described.add(method.toUpperCase(Locale.ROOT) + " " + path)));
        assertThat(routes()).filteredOn(route -> route.contains("/api/")).containsExactlyElementsOf(described);
        Map.of(
                        "Cluster", ClusterSummary.class,
                        "WorkloadPage", WorkloadPage.class,
                        "Workload", WorkloadSummary.class,
                        "WaitingPage", Page.class,
                        "Waiting", Waiting.class,
                        "Explanation", Explanation.class,
                        "Member", Explanation.Member.class,
                        "Difference", Difference.class,
                        "FieldChange", FieldChange.class,
                        "Result", Actions.Result.class)
                .forEach((schema, type) -> assertThat(
                                Stream.of(type.getRecordComponents()).map(component -> component.getName()))
                        .containsExactlyInAnyOrderElementsOf(
                                document.at("/components/schemas/" + schema + "/properties")
                                        .propertyNames()));
    }

    @Test
    void aTenantLearnsNothingOfAnotherNamespace() {
        ObjectNode workloads = ok(shop.get(reader, "/api/v1/workloads"));
        assertThat(workloads.path("total").asInt()).isEqualTo(1);
        assertThat(workloads.at("/items/0/name").asString()).isEqualTo("web");
        assertThat(workloads.path("byCluster")).isEqualTo(Samples.yaml("member1: 1"));
        assertThat(ok(shop.get(reader, "/api/v1/waitinglist")).findValuesAsString("name"))
                .containsExactly("idle", "lost");

        for (String path : List.of("/api/v1/waitinglist", "/api/v1/explain" + shop.query("deploy", "web"))) {
            assertThat(ok(shop.get(shop.admin, path + (path.contains("?") ? "" : "?search=access-")))
                            .toString())
                    .contains("vault");
            assertThat(ok(shop.get(reader, path)).toString()).doesNotContain("vault", "member2");
        }
        assertThat(ok(shop.get(shop.admin, "/api/v1/explain" + shop.query("deploy", "lost")))
                        .toString())
                .doesNotContain("vault");
        for (String path : List.of(
                "/api/v1/workloads",
                "/api/v1/waitinglist",
                "/api/v1/explain",
                "/api/v1/mistakes",
                "/api/v1/drift",
                "/api/v1/actions",
                "/api/v1/rollout/overview",
                "/api/v1/rollout/diff")) {
            HttpResponse<String> real = shop.get(reader, path + "?kind=deployment&name=lost&namespace=access-vault");
            assertProblem(real, 403);
            assertThat(shop.get(reader, path + "?kind=deployment&name=lost&namespace=access-none")
                            .body())
                    .isEqualTo(real.body().replace("vault", "none"));
        }
        assertProblem(shop.post(reader, "/api/v1/reschedule" + shop.query("deployment", "web"), ""), 403);
    }

    @Test
    void aWhatIfStaysWithinTheCallersRights() {
        String policy = """
                apiVersion: policy.karmada.io/v1alpha1
                kind: ClusterPropagationPolicy
                metadata: {name: access-all}
                spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: idle}], placement: {}}
                """;
        String planner = shop.token(
                "planner", READER, "{apiGroups: ['*'], resources: [clusterpropagationpolicies], verbs: [list]}");
        assertThat(ok(shop.post(shop.admin, "/api/v1/plan", policy)).findValuesAsString("namespace"))
                .contains("access-shop", "access-vault");
        assertThat(ok(shop.post(planner, "/api/v1/plan", policy)).findValuesAsString("namespace"))
                .containsExactly("access-shop");
        assertProblem(shop.post(reader, "/api/v1/plan", policy), 403);
        assertProblem(shop.post(reader, "/api/v1/plan", Samples.deployment(vault.namespace, "lost", 2)), 403);
        for (String query : List.of(
                "withoutCluster=member1",
                "drain=member1",
                "delete=deploy/lost&namespace=access-vault",
                "delete=secret/key&namespace=access-shop")) {
            assertProblem(shop.post(reader, "/api/v1/plan?" + query, ""), 403);
        }
    }

    @Test
    void aSecretNeedsRightsOnSecretsAndIsMaskedEvenThen() {
        assertProblem(shop.get(reader, "/api/v1/explain" + shop.query("secret", "key")), 403);
        assertProblem(shop.post(reader, "/api/v1/plan", secret("b3RoZXI=")), 403);
        ObjectNode moved = Samples.policy(shop.namespace, Kinds.SECRET, "", "{}")
                .put("apiVersion", Kinds.POLICY.gvk().apiVersion())
                .put("kind", Kinds.POLICY.gvk().kind());
        assertThat(ok(shop.post(shop.admin, "/api/v1/plan", moved)).path("effects"))
                .hasSize(1);
        assertThat(ok(shop.post(reader, "/api/v1/plan", moved)).path("effects")).isEmpty();
        assertThat(ok(shop.post(shop.admin, "/api/v1/plan", secret("b3RoZXI="))).toString())
                .contains("/data/password", ShownValues.HIDDEN)
                .doesNotContain(PASSWORD, "b3RoZXI=");
    }

    @Test
    void badInputGetsAProblem() {
        byte[] large = "#".repeat(BodyLimitFilter.MOST_BYTES + 1).getBytes(StandardCharsets.UTF_8);
        assertProblem(shop.send(reader, "POST", "/api/v1/plan", BodyPublishers.ofByteArray(large)), 413);
        assertProblem(
                shop.send(
                        reader,
                        "POST",
                        "/api/v1/plan",
                        BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(large))),
                413);
        for (String body : List.of(
                "",
                "{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization, metadata: {name: a}}",
                "{apiVersion: v1, kind: Nothing, metadata: {name: a}}",
                "{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: a}, spec: {priority: high}}")) {
            assertProblem(shop.post(shop.admin, "/api/v1/plan", body), 400);
        }
        for (String path : List.of(
                "workloads?limit=0",
                "workloads?offset=x",
                "workloads?state=x",
                "explain?kind=deployment&name=web",
                "explain")) {
            assertProblem(shop.get(shop.admin, "/api/v1/" + path), 400);
        }
        assertProblem(shop.get(shop.admin, "/api/v1/explain" + shop.query("deployment", "absent")), 404);
        for (String path : List.of(
                "plan?delete=web",
                "plan?delete=deploy/absent",
                "plan?drain=absent",
                "reschedule",
                "reschedule?namespace=access-shop&kind=deploy")) {
            assertProblem(shop.post(shop.admin, "/api/v1/" + path, ""), 400);
        }
        assertProblem(shop.post(shop.admin, "/api/v1/clusters/absent/drain", ""), 404);
        assertProblem(shop.post(shop.admin, "/api/v1/reschedule" + shop.query("deployment", "idle"), ""), 404);
    }

    @Test
    @Tag("drill")
    void aKnownScraperOutlastsAHubOutage() {
        String rights = "{nonResourceURLs: ['/actuator/*'], verbs: [get]}";
        String scraper = shop.token("scraper", "", rights);
        String newcomer = shop.token("newcomer", "", rights);
        assertThat(ok(shop.get(scraper, "/actuator/waitinglist?limit=1"))
                        .path("length")
                        .asInt())
                .isGreaterThan(2);
        assertThat(ok(shop.get(scraper, "/actuator/customizations")).findValuesAsString("kind"))
                .contains("Deployment");
        assertThat(ok(shop.get(scraper, "/actuator/informers")).findValuesAsString("cluster"))
                .contains("hub", "member1");
        assertThat(shop.get(scraper, "/actuator/prometheus").body()).contains("flotilla_hub_reachable 1.0");
        shop.fleet.killApiServer(TestFleet.HUB);
        try {
            soon().until(() -> shop.get(scraper, "/actuator/waitinglist").statusCode() == 503);
            assertThat(shop.get(scraper, "/actuator/prometheus").body()).contains("flotilla_hub_reachable 0.0");
            assertThat(ok(shop.get(scraper, "/actuator/informers")).findValuesAsString("watching"))
                    .contains("false");
            assertProblem(shop.get(newcomer, "/actuator/prometheus"), 503);
            assertProblem(shop.get(newcomer, "/api/v1/workloads"), 503);
            assertThat(shop.get(newcomer, "/actuator/health/liveness").statusCode())
                    .isEqualTo(200);
        } finally {
            shop.fleet.restartApiServer(TestFleet.HUB);
        }
        soon().until(() -> shop.get(newcomer, "/actuator/prometheus").body().contains("flotilla_hub_reachable 1.0"));
    }

    /** As "METHOD path", from the real handler mappings, the actuator's included. */
    private static SortedSet<String> routes() {
        var routes = new TreeSet<String>();
        shop.server.context().getBeansOfType(RequestMappingInfoHandlerMapping.class).values().stream()
                .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                .forEach(info -> {
                    assertThat(info.getMethodsCondition().getMethods())
                            .as(info.toString())
                            .isNotEmpty();
                    info.getMethodsCondition()
                            .getMethods()
                            .forEach(
                                    method -> info.getPatternValues().forEach(path -> routes.add(method + " " + path)));
                });
        return routes;
    }

    private static ObjectNode secret(String password) {
        return Samples.yaml(
                "{apiVersion: v1, kind: Secret, metadata: {namespace: access-shop, name: key}, data: {password: %s}}",
                password);
    }

    private static void assertProblem(HttpResponse<String> reply, int status) {
        assertThat(reply.statusCode())
                .as("%s: %s", reply.request(), reply.body())
                .isEqualTo(status);
        assertThat(reply.headers().firstValue("Content-Type")).contains("application/problem+json");
        assertThat(Json.parse(reply.body()).path("detail").asString()).isNotBlank();
    }
}
