package dev.flotilla.interpreter;

import static dev.flotilla.interpreter.Fixtures.WIDGET;
import static dev.flotilla.interpreter.Fixtures.customization;
import static dev.flotilla.interpreter.Fixtures.object;
import static dev.flotilla.interpreter.Fixtures.widget;
import static dev.flotilla.interpreter.Fixtures.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.config.Customization;
import dev.flotilla.api.config.InterpreterWebhooks;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.json.Json;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class InterpretersTest {
    private static final Gvk DEPLOYMENT = new Gvk("apps/v1", "Deployment");
    private static final Gvk NOTEBOOK = new Gvk("kubeflow.org/v1", "Notebook");
    private static final Interpreters INTERPRETERS = Interpreters.offline(List.of());

    @AfterAll
    static void close() {
        INTERPRETERS.close();
    }

    @Test
    void unsyncedIsNotEmpty() {
        try (var unsynced = new Interpreters(key -> Optional.empty(), new SimpleMeterRegistry())) {
            assertThat(unsynced.synced()).isFalse();
            assertThatThrownBy(() -> unsynced.source(DEPLOYMENT, Operation.REPLICAS))
                    .isInstanceOf(NotReadyException.class);
            assertThatThrownBy(() -> unsynced.healthy(widget("{}"))).isInstanceOf(NotReadyException.class);
            unsynced.configure(List.of(), List.of());
            assertThat(unsynced.synced()).isTrue();
            assertThat(unsynced.healthy(widget("{}"))).isTrue();
        }
    }

    @Test
    void precedenceIsPerOperation() {
        var webhooks = Json.read(yaml("""
                metadata: {name: hooks}
                webhooks:
                - name: z.example.com
                  rules: [{operations: ['*'], apiGroups: [example.com], apiVersions: ['*'], kinds: ['*']}]
                - name: a.example.com
                  rules: [{operations: [InterpretReplica, Retain], apiGroups: ['*'], apiVersions: [v1], kinds: ['*']}]
                """), InterpreterWebhooks.class);
        INTERPRETERS.configure(List.of(replicas("mine", DEPLOYMENT, "return 7")), List.of(webhooks));

        assertThat(origin(DEPLOYMENT, Operation.REPLICAS)).isEqualTo(Source.Origin.LUA);
        assertThat(origin(DEPLOYMENT, Operation.RETAIN)).isEqualTo(Source.Origin.WEBHOOK);
        assertThat(origin(DEPLOYMENT, Operation.HEALTH)).isEqualTo(Source.Origin.BUILT_IN);
        assertThat(origin(NOTEBOOK, Operation.REPLICAS)).isEqualTo(Source.Origin.WEBHOOK);
        assertThat(origin(NOTEBOOK, Operation.HEALTH)).isEqualTo(Source.Origin.SHIPPED);
        assertThat(INTERPRETERS.source(WIDGET, Operation.RETAIN).map(Source::name))
                .hasValue("hooks/a.example.com");
        assertThat(INTERPRETERS.source(WIDGET, Operation.HEALTH).map(Source::name))
                .hasValue("hooks/z.example.com");
        assertThat(INTERPRETERS.source(new Gvk("other.io/v2", "Thing"), Operation.RETAIN))
                .isEmpty();
    }

    @Test
    void theFirstScriptByNameWinsAndAnErrorDoesNotFallThrough() {
        ObjectNode deployment = object(DEPLOYMENT, "{replicas: 3}");
        use(
                replicas("c", DEPLOYMENT, "return 1"),
                replicas("b", DEPLOYMENT, "return 2"),
                customization("a", DEPLOYMENT, "replicaResource", ""));
        assertThat(INTERPRETERS.replicas(deployment)).hasValue(new Replicas(2, null));

        use(replicas("c", DEPLOYMENT, "return 1"), replicas("b", DEPLOYMENT, "\nerror('no')"));
        assertThatThrownBy(() -> INTERPRETERS.replicas(deployment))
                .isInstanceOf(InterpreterException.class)
                .hasMessage("customization b, InterpretReplica: error at line 2: no");

        use();
        assertThat(INTERPRETERS.replicas(deployment).map(Replicas::count)).hasValue(3);
    }

    @Test
    void dependencyScriptsAreUnitedAndOneFailureFailsAll() {
        use(needs("a", "secret('y'), secret('z')"), needs("b", "secret('z'), secret('x')"), needs("c", ""));
        assertThat(INTERPRETERS.dependencies(widget("{}")))
                .extracting(ResourceSelector::name)
                .containsExactly("x", "y", "z");

        use(needs("a", "secret('y')"), needs("b", "secret(nil)"));
        assertThatThrownBy(() -> INTERPRETERS.dependencies(widget("{}"))).hasMessageStartingWith("customization b,");
    }

    @Test
    void theRevisionFollowsTheScriptAlone() {
        use(replicas("a", WIDGET, "return 1"));
        Optional<Source> first = INTERPRETERS.source(WIDGET, Operation.REPLICAS);
        use(replicas("a", WIDGET, "return 1"), needs("b", ""));
        assertThat(INTERPRETERS.source(WIDGET, Operation.REPLICAS)).isEqualTo(first);
        use(replicas("a", WIDGET, "return 2"));
        assertThat(INTERPRETERS.source(WIDGET, Operation.REPLICAS)).isNotEqualTo(first);
    }

    @Test
    void callsAreCountedTimedAndReported() {
        var meters = new SimpleMeterRegistry();
        var failures = new ArrayList<Failure>();
        try (var live = new Interpreters(key -> Optional.empty(), meters)) {
            live.onFailure(failures::add);
            Customization script = replicas("a", WIDGET, "return obj.spec.size");
            live.configure(List.of(script), List.of());
            live.replicas(widget("{size: 1}"));
            live.configure(List.of(script, replicas("b", DEPLOYMENT, "return 1")), List.of());
            assertThatThrownBy(() -> live.replicas(widget("{}"))).isInstanceOf(InterpreterException.class);

            Source source = live.source(WIDGET, Operation.REPLICAS).orElseThrow();
            String message =
                    "customization a, InterpretReplica: the replica count must be a number, but is of type nil";
            assertThat(failures).containsExactly(new Failure(source, WIDGET, Operation.REPLICAS, message));
            assertThat(live.usage())
                    .usingRecursiveFieldByFieldElementComparatorIgnoringFields("failedAt")
                    .contains(new Usage(WIDGET, Operation.REPLICAS, source, 2, 1, message, null));
            assertThat(meters.get("flotilla.interpreter.calls")
                            .tags("source", "lua", "outcome", "error")
                            .timer()
                            .count())
                    .isEqualTo(1);
        }
    }

    @Test
    void compilingRunsNothing() {
        assertThat(INTERPRETERS.compileErrors(customization("a", WIDGET, "retention", "while true do end")))
                .isEmpty();
        assertThat(INTERPRETERS.compileErrors(customization("a", WIDGET, "retention", "\n\nx = = 1")))
                .extracting(Failure::message)
                .containsExactly("customization a, Retain: error at line 3: unexpected symbol near '='");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            error(obj.spec.password)
            return 1, {resourceRequest = {cpu = obj.spec.password}}
            return 1, {nodeClaim = {nodeSelector = {[obj.spec.password] = {1}}}}
            return require(obj.spec.password)
            return require('kube').resourceAdd(obj.spec.password)
            """)
    void noMessageQuotesASecret(String body) {
        var secret = new Gvk("v1", "Secret");
        use(replicas("a", secret, body));
        assertThatThrownBy(() -> INTERPRETERS.replicas(object(secret, "{password: hunter2}")))
                .hasMessageContaining("withheld")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            REPLICAS         | '3'                                        | must be a number
            REPLICAS         | -1                                         | out of range
            REPLICAS         | 2^31                                       | out of range
            REPLICAS         | 1, 'big'                                   | must be an object
            REPLICAS         | 1, {resourceRequest = {cpu = 'lots'}}      | not a quantity
            REPLICAS         | 1, {resourceRequest = {cpu = ''}}          | not a quantity
            REPLICAS         | 1, {nodeClaim = {tolerations = 5}}         | nodeClaim.tolerations
            COMPONENTS       | {name = 'a'}                               | must be a list
            COMPONENTS       | {{name = 'a', replicas = -2}}              | out of range
            REVISE_REPLICAS  | obj.spec                                   | must keep the object's
            RETAIN           | {kind = obj.kind, apiVersion = obj.apiVersion, metadata = {name = 'other'}} | must keep
            REFLECT_STATUS   | nil                                        | must be an object
            AGGREGATE_STATUS | {status = {ready = 1}}                     | has no kind
            HEALTH           | 1                                          | must be a boolean
            DEPENDENCIES     | nil                                        | must be a list
            DEPENDENCIES     | {{kind = 'Secret', name = 'a'}}            | needs an apiVersion
            DEPENDENCIES     | {{apiVersion = 'v1', kind = 'Secret', labelSelector = {matchExpressions = {{key = 'a', operator = 'In'}}}}} | not valid
            """)
    void wrongAnswersAreRefused(Operation operation, String result, String complaint) {
        String script = "function f(obj) return " + result + " end GetReplicas, GetComponents, ReviseReplica, Retain,"
                + " ReflectStatus, AggregateStatus, InterpretHealth, GetDependencies = f, f, f, f, f, f, f, f";
        var all = new Customization.Script(script);
        use(new Customization(
                Meta.named(Key.clusterScoped("a")),
                new Customization.Spec(
                        new Customization.Target(WIDGET.apiVersion(), WIDGET.kind()),
                        new Customization.Scripts(all, all, all, all, all, all, all, all))));
        assertThatThrownBy(() -> ask(operation, widget("{size: 1}")))
                .isInstanceOf(InterpreterException.class)
                .hasMessageContaining(complaint);
    }

    private static Object ask(Operation operation, ObjectNode widget) {
        return switch (operation) {
            case REPLICAS -> INTERPRETERS.replicas(widget);
            case COMPONENTS -> INTERPRETERS.components(widget);
            case REVISE_REPLICAS -> INTERPRETERS.reviseReplicas(widget, 1);
            case RETAIN -> INTERPRETERS.retain(widget, widget);
            case REFLECT_STATUS -> INTERPRETERS.reflectStatus(widget);
            case AGGREGATE_STATUS -> INTERPRETERS.aggregateStatus(widget, List.of());
            case HEALTH -> INTERPRETERS.healthy(widget);
            case DEPENDENCIES -> INTERPRETERS.dependencies(widget);
        };
    }

    private static void use(Customization... customizations) {
        INTERPRETERS.configure(List.of(customizations), List.of());
    }

    private static Source.Origin origin(Gvk kind, Operation operation) {
        return INTERPRETERS.source(kind, operation).orElseThrow().origin();
    }

    private static Customization replicas(String name, Gvk kind, String body) {
        return customization(name, kind, "replicaResource", "function GetReplicas(obj) " + body + " end");
    }

    private static Customization needs(String name, String items) {
        return customization(name, WIDGET, "dependencyInterpretation", """
                function secret(name) return {apiVersion = 'v1', kind = 'Secret', name = name} end
                function GetDependencies(obj) return {%s} end
                """.formatted(items));
    }
}
