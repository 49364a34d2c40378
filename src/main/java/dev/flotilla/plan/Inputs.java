package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterSpec;
import dev.flotilla.api.config.Customization;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.networking.MultiClusterService;
import dev.flotilla.api.networking.ServiceImport;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.policy.RebalancePolicy;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord;
import dev.flotilla.api.validation.Validation;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.feature.services.DerivedService;
import dev.flotilla.feature.services.ServicePolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Admits hand-written objects as a hub would: it fills in defaults, and leaves out what is invalid, saying why. */
public final class Inputs {
    private static final Map<Gvk, Class<? extends ApiObject>> OWN_KINDS = Map.ofEntries(
            Map.entry(Kinds.CLUSTER.gvk(), Cluster.class),
            Map.entry(Kinds.POLICY.gvk(), Policy.class),
            Map.entry(Kinds.CLUSTER_POLICY.gvk(), Policy.class),
            Map.entry(Kinds.OVERRIDE.gvk(), OverridePolicy.class),
            Map.entry(Kinds.CLUSTER_OVERRIDE.gvk(), OverridePolicy.class),
            Map.entry(Kinds.CUSTOMIZATION.gvk(), Customization.class),
            Map.entry(Kinds.BINDING.gvk(), Binding.class),
            Map.entry(Kinds.CLUSTER_BINDING.gvk(), Binding.class),
            Map.entry(Kinds.WORK.gvk(), Work.class),
            Map.entry(Kinds.QUOTA.gvk(), Quota.class),
            Map.entry(Kinds.MULTI_CLUSTER_SERVICE.gvk(), MultiClusterService.class),
            Map.entry(Kinds.ROLLOUT_POLICY.gvk(), RolloutPolicy.class),
            Map.entry(Kinds.CLUSTER_ROLLOUT_POLICY.gvk(), RolloutPolicy.class),
            Map.entry(Kinds.ROLLOUT_RECORD.gvk(), RolloutRecord.class),
            Map.entry(Kinds.DELETION_BUDGET.gvk(), DeletionBudget.class),
            Map.entry(Kinds.REBALANCE_POLICY.gvk(), RebalancePolicy.class),
            Map.entry(Kinds.CLUSTER_REBALANCE_POLICY.gvk(), RebalancePolicy.class),
            Map.entry(Kinds.DRIFT_POLICY.gvk(), DriftPolicy.class),
            Map.entry(Kinds.CLUSTER_DRIFT_POLICY.gvk(), DriftPolicy.class));

    private final Predicate<Gvk> namespaced;
    private final String defaultNamespace;
    private final Map<String, String> origins = new HashMap<>();
    private final List<ApiObject> objects = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private final Map<String, ApiObject> derived = new LinkedHashMap<>();
    private final MemberFiles members = new MemberFiles();

    /** An object of a {@code namespaced} kind that names no namespace is put in the default one. */
    public Inputs(Predicate<Gvk> namespaced, String defaultNamespace) {
        this.namespaced = namespaced;
        this.defaultNamespace = defaultNamespace;
    }

    /** The record that holds objects of this kind in a {@link Snapshot}. */
    public static Class<? extends ApiObject> typeOf(Gvk kind) {
        return OWN_KINDS.getOrDefault(kind, Unstructured.class);
    }

    /** Takes over the tree. {@code origin} starts each message about it. */
    public void add(String origin, ObjectNode object) {
        add(origin, object, MemberFiles.memberOf(object));
    }

    /** The same for an object of that member, unless the name is empty. */
    public void add(String origin, ObjectNode object, String member) {
        for (String field : List.of("/apiVersion", "/kind", "/metadata/name")) {
            if (!object.at(field).isString() || object.at(field).asString().isEmpty()) {
                problems.add(origin + ": " + field.substring(1).replace('/', '.') + ": a string is required");
                return;
            }
        }
        Gvk kind = Gvk.of(object);
        ObjectNode metadata = object.withObjectProperty("metadata");
        if (!namespaced.test(kind)) {
            metadata.remove("namespace");
        } else if (metadata.path("namespace").asString("").isEmpty()) {
            metadata.put("namespace", defaultNamespace);
        }
        ObjectId id = ObjectId.of(object);
        String first = origins.putIfAbsent(member + " " + id.identity(), origin);
        List<String> found = first != null
                ? List.of("it is already defined in " + first)
                : member.isEmpty()
                        ? admit(kind, object)
                        : members.add(origin, member, object).stream().toList();
        found.forEach(problem -> problems.add(origin + " (" + id + "): " + problem));
    }

    /** The valid objects. */
    public Snapshot snapshot() {
        // A file's own object of that name stands.
        Stream<ApiObject> added = derived.entrySet().stream()
                .filter(entry -> !origins.containsKey(" " + entry.getKey()))
                .map(Map.Entry::getValue);
        return Snapshot.of(Stream.concat(objects.stream(), added).toList()).withRooms(members.rooms());
    }

    /** Each names the file, the document and the field. */
    public List<String> problems() {
        return Stream.concat(problems.stream(), members.problems().stream()).toList();
    }

    private List<String> admit(Gvk kind, ObjectNode object) {
        Class<? extends ApiObject> type = typeOf(kind);
        List<String> found = new ArrayList<>(Shapes.problems(object, type));
        if (type == Unstructured.class) {
            misspelling(kind).ifPresent(found::add);
            if (kind.equals(Kinds.SERVICE_IMPORT.gvk())) {
                found.addAll(Shapes.problems(object, ServiceImport.class));
            }
        }
        if (found.isEmpty()) {
            ApiObject typed = Json.read(object, type);
            found.addAll(rules(typed));
            if (found.isEmpty()) {
                objects.add(typed);
                derive(typed);
            }
        }
        return found;
    }

    /** Adds what the control plane would add to the hub for an object. */
    private void derive(ApiObject object) {
        if (object instanceof MultiClusterService service
                && ServicePolicy.objection(service, Scope.DEFAULT).isEmpty()) {
            Policy policy = ServicePolicy.of(service);
            derived.put(ObjectId.of(Kinds.POLICY.gvk(), policy.key()).identity(), policy);
        } else if (object instanceof Unstructured template && template.gvk().equals(Kinds.SERVICE_IMPORT.gvk())) {
            DerivedService.of(template)
                    .map(Unstructured::of)
                    .ifPresent(service -> derived.put(service.id().identity(), service));
        }
    }

    /** A Cluster or a policy under a wrong name would otherwise pass for a template that is skipped. */
    private static Optional<String> misspelling(Gvk kind) {
        for (Gvk own : OWN_KINDS.keySet()) {
            if (own.groupKind().equals(kind.groupKind())) {
                return Optional.of("apiVersion: must be " + own.apiVersion());
            }
        }
        boolean ownGroup = Stream.of(Kinds.CLUSTER, Kinds.POLICY, Kinds.DRIFT_POLICY)
                .anyMatch(own -> own.gvk().group().equals(kind.group()));
        return ownGroup && !kind.equals(Kinds.TAINT_POLICY.gvk())
                ? Optional.of("kind: " + kind.apiVersion() + " has no such kind")
                : Optional.empty();
    }

    private static List<String> rules(ApiObject object) {
        if (object instanceof Policy policy) {
            return Validation.problems(policy);
        }
        if (object instanceof OverridePolicy override) {
            return Validation.problems(override);
        }
        if (object instanceof DriftPolicy policy) {
            return Validation.problems(policy);
        }
        if (object instanceof RolloutPolicy policy) {
            return Validation.problems(policy);
        }
        if (object instanceof DeletionBudget budget) {
            return Validation.problems(budget);
        }
        if (object instanceof RebalancePolicy policy) {
            return Validation.problems(policy);
        }
        if (object instanceof MultiClusterService service) {
            return Validation.problems(service);
        }
        if (object instanceof Cluster cluster) {
            // A cluster that is only planned for need not say how it is reached.
            ClusterSpec spec = cluster.spec();
            return Validation.problems(
                    spec.syncMode().isEmpty() ? cluster.withSpec(spec.withSyncMode(ClusterSpec.PUSH)) : cluster);
        }
        return object instanceof Binding binding && binding.spec().resource() == null
                ? List.of("spec.resource: required")
                : List.of();
    }
}
