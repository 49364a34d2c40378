package dev.flotilla.admin;

import static dev.flotilla.admin.Tenant.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.ObjectText;
import dev.flotilla.cli.ObjectFiles;
import dev.flotilla.testing.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DashboardIT {
    private static final String HTML = "<img src=x onerror=document.title='run'>";

    private static Browser browser;
    private static Tenant shop;

    @BeforeAll
    static void populate(@TempDir Path folder) throws IOException {
        browser = new Browser(folder);
        shop = new Tenant("storefront");
        var types = Map.of(
                "Deployment", Kinds.DEPLOYMENT, "PropagationPolicy", Kinds.POLICY, "OverridePolicy", Kinds.OVERRIDE);
        for (ObjectText.Entry entry :
                ObjectFiles.read(List.of("config/samples/nginx.yaml", "config/samples/nginx-override.yaml"))) {
            entry.object().withObjectProperty("metadata").put("namespace", shop.namespace);
            shop.create(types.get(Gvk.of(entry.object()).kind()), entry.object());
        }
        shop.deploy("checkout", 2, Tenant.FIRST);
        shop.awaitSettled(2);
        shop.create(Kinds.POLICY, Samples.policy(shop.namespace, Kinds.DEPLOYMENT, "", Tenant.FIRST));
    }

    @AfterAll
    static void clear() {
        if (browser != null) {
            browser.close();
        }
        if (shop != null) {
            shop.close();
        }
    }

    @BeforeEach
    void signInByLink() {
        browser.open(shop.server.uri("/#token=" + shop.admin));
        browser.awaitText("member3", "Settled");
        assertThat(browser.evaluate("location.href").asString()).doesNotContain(shop.admin);
    }

    @AfterEach
    void nothingWentWrong() {
        assertThat(browser.errors()).isEmpty();
    }

    @Test
    void theKeyboardLeadsFromSearchToAnExplanation() throws IOException {
        browser.look("fleet");
        browser.click("nav a[href='#/workloads']");
        browser.awaitText("Namespace", "Policy");
        browser.look("workloads");
        browser.type("/storefront ngi");
        browser.awaitText("1–1 of 1", "storefront/nginx");
        for (int presses = 0; presses < 20 && !focused().equals("nginx"); presses++) {
            browser.type(Browser.TAB);
        }
        browser.type(Browser.ENTER);
        browser.awaitText("Every copy is applied", "Won", "Lost", "3 of 3 ready", "nginx-staging", "1.29");
        browser.look("workload");

        String light = background();
        browser.click("#theme");
        assertThat(background()).isNotEqualTo(light);
        browser.click("#theme");
    }

    @Test
    void aPageFollowsTheHubAndKeepsTheFocus() {
        browser.open(shop.server.uri("/#/workloads?namespace=storefront"));
        browser.awaitText("checkout");
        browser.evaluate("document.querySelector('tbody a').focus()");
        shop.create(Kinds.DEPLOYMENT, Samples.deployment(shop.namespace, "latecomer", 1));
        browser.awaitText("latecomer");
        assertThat(focused()).isEqualTo("checkout");
    }

    @Test
    void htmlInANameOrAnAnnotationStaysText() throws IOException {
        ResourceType role = ResourceType.namespaced("rbac.authorization.k8s.io/v1", "Role", "roles");
        shop.create(role, Samples.yaml("metadata: {namespace: storefront, name: \"%s\"}", HTML));
        browser.open(shop.server.uri("/#/waiting?namespace=storefront&search=onerror"));
        assertShownAsText();
        browser.click("tbody a");
        browser.awaitText("No policy selects it", "Next:");
        assertShownAsText();
        browser.look("waiting-workload");

        shop.create(Kinds.OVERRIDE, Samples.yaml("""
                metadata: {namespace: storefront, name: note}
                spec:
                  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: checkout}]
                  overrideRules: [{overriders: {annotationsOverrider: [{operator: add, value: {note: "%s"}}]}}]
                """, HTML));
        browser.open(shop.server.uri("/#/workload?kind=Deployment&namespace=storefront&name=checkout"));
        browser.awaitText("storefront/note");
        assertShownAsText();
    }

    @Test
    void theOperatorsPagesAndButtonsWork() throws IOException {
        try {
            browser.click("button[aria-label='Cordon member2']");
            browser.awaitText("member2 is cordoned", "Uncordon");
            browser.click("button[aria-label='Uncordon member2']");
            soon().until(() -> !browser.text().contains("Cordoned"));
        } finally {
            shop.post(shop.admin, "/api/v1/clusters/member2/uncordon", "");
        }
        browser.open(shop.server.uri("/#/informers?search=deployments"));
        browser.awaitText("deployments.apps", "member1", "Watching");
        browser.look("informers");
        for (String name : List.of("storefront-a", "storefront-b")) {
            shop.create(Kinds.CUSTOMIZATION, Samples.yaml("""
                    metadata: {name: %s}
                    spec:
                      target: {apiVersion: storefront.example.com/v1, kind: Deployment}
                      customizations: {healthInterpretation: {luaScript: "function InterpretHealth(o)\\n  return %s\\nend"}}
                    """, name, name.endsWith("a") ? "o +* 1" : "true"));
        }
        browser.open(shop.server.uri("/#/customizations?search=deployment"));
        browser.awaitText("apps/v1", "Built in", "Shadowed");
        assertThat(browser.text("tbody tr"))
                .contains("storefront-a", "Your script", "Does not compile", "Line 2", "return o +* 1");
        browser.look("customizations");
        browser.open(shop.server.uri("/#/workloads?search=nothing-like-it"));
        browser.awaitText("Nothing matches");
    }

    @Test
    void aPastedTokenShowsWhatItsRightsAllow() throws IOException {
        browser.click("#sign-out");
        browser.awaitText("You are signed out");
        browser.type(" " + Browser.ENTER);
        browser.awaitText("Paste a token first");
        paste("x".repeat(9000));
        browser.awaitText("too long for a token");
        paste(shop.token("stranger", "", ""));
        browser.awaitText("gives it no right to anything here");
        paste("forged");
        browser.awaitText("The hub does not accept this token");
        browser.look("sign-in");
        paste(" " + shop.token("owner", "{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}", "") + " ");
        browser.awaitText("You may not list clusters", "system:serviceaccount:storefront:owner", "Settled");
        browser.open(shop.server.uri("/#/informers"));
        browser.awaitText("You may not see this", "/actuator/informers");
    }

    @Test
    void filtersTakePartsAndAnyCase() {
        browser.open(shop.server.uri("/#/workloads?namespace=Storef&kind=deploy&state=settled"));
        browser.awaitText("checkout");
        browser.open(shop.server.uri("/#/workloads?state=fine"));
        browser.awaitText("There is no state called fine", "unhealthy");
    }

    @Test
    void pagingAndGoingBackKeepThePlace() {
        IntStream.range(100, 160)
                .forEach(number ->
                        shop.create(Tenant.CONFIG_MAP, Samples.configMap(shop.namespace, "many-" + number, "")));
        browser.open(shop.server.uri("/#/waiting?search=many-"));
        browser.awaitText("1–50 of 60");

        browser.evaluate("document.querySelector('tbody tr:nth-child(40) a').focus()");
        browser.type(Browser.ENTER);
        browser.awaitText("No policy selects it, and none");
        browser.evaluate("history.back()");
        soon().until(() -> focused().equals("many-139"));
        assertThat(browser.evaluate("scrollY").asInt()).isGreaterThan(500);

        browser.click("[data-key='Next offset']");
        browser.awaitText("51–60 of 60");
        assertThat(focused()).isEqualTo("Next");
    }

    private static void paste(String token) {
        browser.evaluate("document.querySelector('input').value = " + Json.text(token));
        browser.type(Browser.ENTER);
    }

    private static void assertShownAsText() {
        browser.awaitText(HTML);
        assertThat(browser.evaluate("document.querySelectorAll('main img').length")
                        .asInt())
                .isZero();
    }

    private static String focused() {
        return browser.evaluate("document.activeElement.textContent").asString();
    }

    private static String background() {
        return browser.evaluate("getComputedStyle(document.body).backgroundColor")
                .asString();
    }
}
