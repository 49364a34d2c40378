package dev.flotilla.server;

import static dev.flotilla.server.Scene.CONFIG_MAP;
import static dev.flotilla.server.Scene.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.testing.Samples;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** One member of the shared fleet turns to pull mode and back. */
class PullIT {
    private static final String MEMBER = "member3";

    private static final String SCRIPT =
            "function Retain(desired, observed) desired.data.own = observed.data.own return desired end";

    private final Scene scene = new Scene();
    private final ApiServer member = scene.member(MEMBER);

    @AfterEach
    void removeScript() {
        scene.hub.delete(Kinds.CUSTOMIZATION, Key.clusterScoped(scene.namespace), "");
    }

    @Test
    void anAgentServesTheMemberAndNoCopyIsMadeAnew() throws Exception {
        scene.place(CONFIG_MAP, "{clusterAffinity: {clusterNames: [member3]}}", "");
        List.of("kept", "dropped")
                .forEach(name -> scene.hub.create(CONFIG_MAP, Samples.configMap(scene.namespace, name, "one")));
        soon().until(() -> scene.uids(CONFIG_MAP).size() == 2);
        String uid = scene.uids(CONFIG_MAP).get("member3/kept");

        try (var pulled = new PulledMember(MEMBER)) {
            ConfigurableApplicationContext agent = pulled.agent;
            assertThat(get(agent, "/actuator/health/readiness").body()).contains("\"leading\":true");
            assertThat(get(agent, "/index.html").statusCode()).isEqualTo(404);

            scene.hub.create(
                    Kinds.CUSTOMIZATION,
                    Samples.yaml(
                            "{metadata: {name: %s}, spec: {target: {apiVersion: v1, kind: ConfigMap}, customizations: {retention: {luaScript: '%s'}}}}",
                            scene.namespace, SCRIPT));
            Interpreters interpreters = agent.getBean(Interpreters.class);
            soon().until(() -> interpreters
                    .source(CONFIG_MAP.gvk(), Operation.RETAIN)
                    .filter(source -> source.origin() == Source.Origin.LUA)
                    .isPresent());
            member.patch(CONFIG_MAP, scene.key("kept"), Samples.yaml("data: {value: tampered, own: ours}"));
            soon().until(() ->
                    "one".equals(scene.copies(CONFIG_MAP, "/data/value").get("member3/kept")));
            scene.hub.patch(CONFIG_MAP, scene.key("kept"), Samples.yaml("data: {value: two, own: hubs}"));
            scene.hub.delete(CONFIG_MAP, scene.key("dropped"), "");

            soon().until(() -> scene.copies(CONFIG_MAP, "/data/value").equals(Map.of("member3/kept", "two")));
            assertThat(scene.copies(CONFIG_MAP, "/data/own")).containsValue("ours");
            assertThat(get(agent, "/actuator/prometheus").body())
                    .contains(
                            "flotilla_api_writes_total{resource=\"configmaps\",target=\"member\"}",
                            "flotilla_agent_leader 1.0");
            agent.close();
            soon().until(() -> pulled.cluster().spec().taints().stream()
                    .anyMatch(taint -> taint.key().equals(Taint.UNREACHABLE)));
        }
        removeScript();
        scene.setValue("kept", "three");
        soon().until(() -> scene.copies(CONFIG_MAP, "/data/value").containsValue("three"));
        assertThat(scene.uids(CONFIG_MAP)).containsExactly(Map.entry("member3/kept", uid));
    }

    private static HttpResponse<String> get(ConfigurableApplicationContext agent, String path) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + agent.getEnvironment().getProperty("local.server.port") + path);
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    }
}
