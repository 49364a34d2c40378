package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Predicts what a hub holds after {@code kubectl apply}, without asking it. */
public final class Overlay {
    private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    /** The fields by which Kubernetes' own kinds tell the entries of a list apart. */
    private static final List<String> ENTRY_KEYS = List.of("mountPath", "containerPort", "port", "name");

    private Overlay() {}

    /** The hub with the changes applied. Over {@link Snapshot#EMPTY}, that is the changes with their defaults. */
    public static Snapshot apply(Snapshot hub, Snapshot changes) {
        Set<ObjectId> written =
                changes.templates().stream().map(Unstructured::id).collect(Collectors.toSet());
        Set<ObjectId> replaced = Stream.concat(
                        changes.policies().stream()
                                .map(policy -> ObjectId.of(policy.type().gvk(), policy.key())),
                        changes.overrides().stream()
                                .map(override -> ObjectId.of(override.type().gvk(), override.key())))
                .collect(Collectors.toSet());
        var rooms = new HashMap<>(hub.rooms());
        rooms.putAll(changes.rooms());
        return new Snapshot(
                lay(hub.clusters(), changes.clusters(), Cluster::key, Overlay::cluster),
                lay(hub.policies(), changes.policies(), Policy::key, Overlay::policy),
                lay(hub.overrides(), changes.overrides(), OverridePolicy::key, (old, changed) -> changed),
                lay(hub.customizations(), changes.customizations(), Customization::key, (old, changed) -> changed),
                lay(
                                hub.templates(),
                                changes.templates(),
                                template -> template.id().identity(),
                                Overlay::template)
                        .stream()
                        .map(template -> written.contains(template.id()) ? withDefaults(template) : template)
                        .toList(),
                lay(hub.bindings(), changes.bindings(), Binding::key, (old, changed) -> changed),
                lay(hub.works(), changes.works(), Work::key, (old, changed) -> changed),
                lay(hub.quotas(), changes.quotas(), Quota::key, (old, changed) -> changed),
                lay(hub.driftPolicies(), changes.driftPolicies(), DriftPolicy::key, (old, changed) -> changed),
                lay(hub.rolloutPolicies(), changes.rolloutPolicies(), RolloutPolicy::key, (old, changed) -> changed),
                lay(hub.rollouts(), changes.rollouts(), RolloutRecord::key, (old, changed) -> changed),
                lay(hub.budgets(), changes.budgets(), DeletionBudget::key, BrakeForecast::edited),
                lay(
                        hub.rebalancePolicies(),
                        changes.rebalancePolicies(),
                        RebalancePolicy::key,
                        (old, changed) -> changed),
                hub.setAside().stream()
                        .filter(odd -> !replaced.contains(odd.id()))
                        .toList(),
                rooms,
                hub.horizon());
    }

    private static <T> List<T> lay(
            List<T> held, List<T> changes, Function<T, Object> identity, BiFunction<T, T, T> merge) {
        var objects = new LinkedHashMap<Object, T>();
        held.forEach(object -> objects.put(identity.apply(object), object));
        changes.forEach(object -> objects.merge(identity.apply(object), object, merge));
        return List.copyOf(objects.values());
    }

    /** An edit has no resource version yet, which is how lazy activation tells that it is the latest write. */
    private static Policy policy(Policy old, Policy changed) {
        Meta edited = old.metadata()
                .withResourceVersion("")
                .withGeneration(old.metadata().generation() + 1);
        return old.spec().equals(changed.spec()) ? old : new Policy(edited, changed.spec());
    }

    private static Cluster cluster(Cluster old, Cluster changed) {
        ObjectNode merged = merge(Json.tree(old), Json.tree(changed), lastApplied(old));
        return Json.read(merged, Cluster.class).withStatus(old.status());
    }

    private static Unstructured template(Unstructured old, Unstructured changed) {
        ObjectNode wanted = changed.tree();
        wanted.withObjectProperty("metadata").retain("name", "namespace", "labels", "annotations");
        wanted.remove(List.of("apiVersion", "status"));
        ObjectNode merged = merge(old.tree(), wanted, lastApplied(old));
        if (!Unstructured.of(merged).digest().equals(old.digest())) {
            merged.withObjectProperty("metadata").remove("resourceVersion");
        }
        return Unstructured.of(merged);
    }

    private static JsonNode lastApplied(ApiObject object) {
        try {
            return Json.MAPPER.readTree(object.metadata().annotation(LAST_APPLIED));
        } catch (JacksonException unreadable) {
            return Json.object();
        }
    }

    /** A field that the file leaves out stays, as a default does, unless the last apply had set it. */
    private static ObjectNode merge(ObjectNode held, ObjectNode wanted, JsonNode applied) {
        for (String field : applied.propertyNames()) {
            if (!wanted.has(field)) {
                if (held.get(field) instanceof ObjectNode inner
                        && Set.of("labels", "annotations").contains(field)) {
                    inner.remove(applied.get(field).propertyNames());
                } else if (!field.equals("status")) {
                    held.remove(field);
                }
            }
        }
        wanted.forEachEntry((field, value) -> {
            if (value.isNull()) {
                held.remove(field);
            } else {
                held.set(field, mergeValue(held.path(field), value, applied.path(field)));
            }
        });
        return held;
    }

    private static JsonNode mergeValue(JsonNode held, JsonNode wanted, JsonNode applied) {
        if (held instanceof ObjectNode heldObject && wanted instanceof ObjectNode wantedObject) {
            return merge(heldObject.deepCopy(), wantedObject, applied);
        }
        if (held.isArray() && wanted.isArray()) {
            ArrayNode merged = Json.array();
            wanted.forEach(entry -> merged.add(mergeValue(twin(entry, held), entry, twin(entry, applied))));
            return merged;
        }
        return wanted;
    }

    private static JsonNode twin(JsonNode entry, JsonNode list) {
        return ENTRY_KEYS.stream()
                .filter(entry::has)
                .findFirst()
                .flatMap(key -> list.valueStream()
                        .filter(other -> entry.get(key).equals(other.get(key)))
                        .findFirst())
                .orElseGet(Json.MAPPER::missingNode);
    }

    /** Only the defaults that bear on placement or on what is compared. */
    private static Unstructured withDefaults(Unstructured template) {
        Consumer<ObjectNode> defaults = switch (template.gvk().groupKind()) {
            case "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps" ->
                workload -> defaultToOne(workload, "replicas");
            case "Job.batch" -> Overlay::defaultJob;
            case "Secret." -> Overlay::encodeStringData;
            case "Namespace." ->
                namespace ->
                        namespace.withObject("/metadata/labels").put("kubernetes.io/metadata.name", template.name());
            default -> null;
        };
        if (defaults == null) {
            return template;
        }
        ObjectNode tree = template.tree();
        defaults.accept(tree);
        return Unstructured.of(tree);
    }

    private static void defaultJob(ObjectNode job) {
        if (!job.path("spec").hasNonNull("parallelism")) {
            defaultToOne(job, "completions");
            defaultToOne(job, "parallelism");
        }
    }

    private static void defaultToOne(ObjectNode object, String field) {
        if (object.get("spec") instanceof ObjectNode spec && !spec.hasNonNull(field)) {
            spec.put(field, 1);
        }
    }

    private static void encodeStringData(ObjectNode secret) {
        if (secret.remove("stringData") instanceof ObjectNode plain) {
            ObjectNode data = secret.get("data") instanceof ObjectNode existing ? existing : secret.putObject("data");
            Json.strings(plain)
                    .forEach((key, text) ->
                            data.put(key, Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8))));
        }
    }
}
