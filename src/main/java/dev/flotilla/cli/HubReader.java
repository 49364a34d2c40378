package dev.flotilla.cli;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unreadable;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.fate.Containers;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.KindNames;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Transport;
import dev.flotilla.plan.DisruptionBudgets;
import dev.flotilla.plan.Horizon;
import dev.flotilla.plan.Inputs;
import dev.flotilla.plan.Mistakes;
import dev.flotilla.plan.Proposal;
import dev.flotilla.plan.Snapshot;
import dev.flotilla.plan.TenantExplainer;
import io.fabric8.kubernetes.client.Config;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/**
 * Takes snapshots of a hub with the caller's own rights, and with nothing but GET requests. What the caller may not
 * list is left out with a warning, except for what no answer can do without.
 */
final class HubReader implements AutoCloseable {

    private final Config config;
    private final PrintWriter warnings;
    private final Transport transport;
    private final ApiServer server;
    private final Map<String, Discovery.Served> served;
    private final List<Unreadable> setAside = new ArrayList<>();
    private final Set<ResourceType> unread = new LinkedHashSet<>();

    HubReader(@Nullable Path kubeconfig, PrintWriter warnings) {
        this.config = Transport.configOf(kubeconfig);
        this.warnings = warnings;
        this.transport = new Transport();
        try {
            this.server = transport.connect(config);
            this.served = Discovery.read(server).preferred();
        } catch (RuntimeException unreachable) {
            transport.close();
            throw unreachable;
        }
    }

    /** The kubeconfig's. */
    String namespace() {
        return Objects.requireNonNullElse(config.getNamespace(), "default");
    }

    /** The kind at the version in which the hub prefers it. */
    Optional<ResourceType> type(Gvk kind) {
        return Optional.ofNullable(served.get(kind.groupKind())).map(Discovery.Served::type);
    }

    /** Finds a kind by its name, plural or short name, each with or without the group, as kubectl does. */
    ResourceType resolve(String typed) {
        return KindNames.resolve(served.values(), typed)
                .orElseThrow(() -> new IllegalArgumentException("the hub serves no kind called " + typed));
    }

    /** The kinds that the hub has refused to list so far. */
    Set<ResourceType> unread() {
        return Set.copyOf(unread);
    }

    /** What is needed to explain one template. A tenant's rights in its namespace are enough. */
    Snapshot around(ResourceType type, Key key) {
        Unstructured template = Unstructured.of(server.get(type, key)
                .orElseThrow(() -> new IllegalArgumentException("the hub has no " + ObjectId.of(type.gvk(), key))));
        var objects = new ArrayList<ApiObject>(List.of(template));
        objects.addAll(controlPlane(key.namespaced() ? Set.of(key.namespace()) : Set.of(), !key.namespaced()));
        objects.addAll(optional(Kinds.CLUSTER, ""));
        if (Containers.isContainer(template.id())) {
            // What it holds decides whether it may leave a cluster.
            objects.addAll(optional(Kinds.BINDING, ""));
        }
        Snapshot known = Snapshot.of(objects);
        if (usesPriorityClasses(known.policies()) && !type.equals(Kinds.PRIORITY_CLASS)) {
            objects.addAll(optional(Kinds.PRIORITY_CLASS, ""));
        }
        Optional<Binding> binding = known.bindings().stream()
                .filter(each -> each.templateId().equals(template.id()))
                .findFirst();
        if (binding.isPresent()) {
            // Without the right to list Works, the binding's summary of them serves.
            objects.addAll(permitted(
                    Kinds.WORK,
                    "",
                    "labelSelector",
                    binding.get().idLabel() + "=" + binding.get().permanentId()));
        } else if (type.equals(Kinds.NAMESPACE)) {
            objects.addAll(permitted(
                    Kinds.WORK, "", "fieldSelector", "metadata.name=" + Names.work(template.id(), name -> false)));
        }
        var searched = new HashSet<ObjectId>();
        objects.addAll(
                neighboursOf(template, binding.map(Mistakes::dependenciesOf).orElse(List.of()), searched));
        warnOfUnread();
        if (unread.contains(Kinds.CLUSTER)) {
            known.overrides().stream()
                    .filter(override -> !TenantExplainer.targetsByName(override))
                    .forEach(
                            override -> warnings.println(
                                    "warning: " + override
                                            + " chooses clusters by labels or fields that you may not read, so the answer leaves it out"));
        }
        return snapshotOf(objects, searched::contains);
    }

    /** Its autoscalers, and what its mistakes are judged by. {@code searched} gets the dependencies that the hub has answered for. */
    private List<ApiObject> neighboursOf(Unstructured template, List<ObjectId> dependencies, Set<ObjectId> searched) {
        var found = new ArrayList<ApiObject>();
        for (ObjectId id : dependencies) {
            found.addAll(ifAllowed(() -> {
                List<ApiObject> object = get(id);
                searched.add(id);
                return object;
            }));
        }
        String namespace = template.key().namespace();
        DisruptionBudgets.counterpartsOf(template.gvk()).stream()
                .flatMap(kind -> type(kind).stream())
                .forEach(type -> found.addAll(ifAllowed(() -> list(type, namespace, "", ""))));
        if (!namespace.isEmpty()) {
            type(Kinds.FEDERATED_HPA.gvk())
                    .ifPresent(type -> found.addAll(ifAllowed(() -> list(type, namespace, "", ""))));
            ObjectId id = ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(namespace));
            found.addAll(ifAllowed(() -> get(id)));
            found.addAll(ifAllowed(() -> worksOfNamespace(id)));
        }
        return found;
    }

    private List<ApiObject> get(ObjectId id) {
        return type(id.gvk()).flatMap(type -> server.get(type, id.key())).<ApiObject>map(Unstructured::of).stream()
                .toList();
    }

    private List<ApiObject> worksOfNamespace(ObjectId namespace) {
        return list(Kinds.WORK, "", "fieldSelector", "metadata.name=" + Names.work(namespace, name -> false));
    }

    /** For what only adds warnings, and so is not worth one if it is refused. */
    private static List<ApiObject> ifAllowed(Supplier<List<ApiObject>> read) {
        try {
            return read.get();
        } catch (ApiException refusal) {
            if (!refusal.forbidden()) {
                throw refusal;
            }
            return List.of();
        }
    }

    /** @param searched whether a template would be among the objects if it existed */
    private Snapshot snapshotOf(List<ApiObject> objects, Predicate<ObjectId> searched) {
        boolean seesFleet = !unread.contains(Kinds.CLUSTER);
        return Snapshot.of(objects)
                .withSetAside(List.copyOf(setAside))
                .withHorizon(new Horizon(
                        served.values().stream().map(kind -> kind.type().gvk()).collect(Collectors.toSet()),
                        id -> id.gvk().equals(Kinds.CLUSTER.gvk()) ? seesFleet : searched.test(id)));
    }

    /** What the changes could touch: their namespaces, or the whole hub if they reach beyond those. */
    Snapshot affectedBy(Proposal proposal, Set<String> namespaces, Scope scope) {
        Snapshot changes = proposal.applied();
        boolean everywhere = namespaces.contains("");
        Set<String> searched = everywhere ? Set.of("") : namespaces;
        var objects = new ArrayList<ApiObject>(list(Kinds.CLUSTER, "", "", ""));
        objects.addAll(controlPlane(searched, everywhere));
        Snapshot known = Snapshot.of(objects);
        List<Policy> policies = Stream.concat(known.policies().stream(), changes.policies().stream())
                .toList();
        objects.addAll(optional(Kinds.DELETION_BUDGET, ""));
        var kinds = new LinkedHashSet<>(List.of(Kinds.NAMESPACE.gvk()));
        changes.templates().forEach(template -> kinds.add(template.gvk()));
        proposal.deleted().forEach(id -> kinds.add(id.gvk()));
        known.bindings().forEach(binding -> Mistakes.dependenciesOf(binding).forEach(id -> kinds.add(id.gvk())));
        known.bindings().forEach(binding -> kinds.add(binding.templateId().gvk()));
        policies.forEach(policy -> policy.spec().resourceSelectors().forEach(selector -> kinds.add(selector.gvk())));
        if (policies.stream().anyMatch(policy -> policy.spec().propagateDeps())) {
            kinds.addAll(Kinds.POD_DEPENDENCIES);
        }
        Set<ResourceType> types = kinds.stream()
                .filter(scope::includes)
                .flatMap(kind -> Stream.ofNullable(served.get(kind.groupKind())))
                .filter(kind -> kind.watchable() && (everywhere || kind.type().namespaced()))
                .map(Discovery.Served::type)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        if (usesPriorityClasses(policies)) {
            types.add(Kinds.PRIORITY_CLASS);
        }
        for (ResourceType type : types) {
            (type.namespaced() ? searched : Set.of("")).forEach(namespace -> objects.addAll(optional(type, namespace)));
        }
        warnOfUnread();
        changes.templates().stream()
                .filter(template -> template.gvk().equals(Kinds.NAMESPACE.gvk()))
                .forEach(namespace -> objects.addAll(ifAllowed(() -> worksOfNamespace(namespace.id()))));
        Set<String> listed = types.stream()
                .filter(type -> !unread.contains(type))
                .map(type -> type.gvk().groupKind())
                .collect(Collectors.toSet());
        return snapshotOf(objects, id -> listed.contains(id.gvk().groupKind()));
    }

    @Override
    public void close() {
        server.close();
        transport.close();
    }

    private List<ApiObject> controlPlane(Set<String> namespaces, boolean clusterBindings) {
        var objects = new ArrayList<ApiObject>();
        for (String namespace : namespaces) {
            objects.addAll(list(Kinds.POLICY, namespace, "", ""));
            objects.addAll(list(Kinds.BINDING, namespace, "", ""));
            objects.addAll(optional(Kinds.OVERRIDE, namespace));
            Stream.of(
                            Kinds.QUOTA,
                            Kinds.DRIFT_POLICY,
                            Kinds.REBALANCE_POLICY,
                            Kinds.ROLLOUT_POLICY,
                            Kinds.ROLLOUT_RECORD)
                    .forEach(type -> objects.addAll(optional(type, namespace)));
        }
        if (namespaces.isEmpty()) {
            objects.addAll(optional(Kinds.ROLLOUT_RECORD, Names.SYSTEM_NAMESPACE));
        }
        if (clusterBindings) {
            objects.addAll(list(Kinds.CLUSTER_BINDING, "", "", ""));
        }
        Stream.of(
                        Kinds.CLUSTER_POLICY,
                        Kinds.CLUSTER_OVERRIDE,
                        Kinds.CLUSTER_DRIFT_POLICY,
                        Kinds.CLUSTER_REBALANCE_POLICY,
                        Kinds.CLUSTER_ROLLOUT_POLICY,
                        Kinds.CUSTOMIZATION)
                .forEach(type -> objects.addAll(optional(type, "")));
        if (!optional(Kinds.INTERPRETER_WEBHOOK, "").isEmpty()) {
            warnings.println(
                    "warning: this command does not call the hub's interpreter webhooks; for their kinds, ask the REST API");
        }
        return objects;
    }

    private static boolean usesPriorityClasses(List<Policy> policies) {
        return policies.stream().anyMatch(policy -> policy.spec().schedulePriority() != null);
    }

    private void warnOfUnread() {
        if (!unread.isEmpty()) {
            warnings.println("warning: you may not list "
                    + unread.stream().map(ResourceType::plural).sorted().collect(Collectors.joining(", "))
                    + ", so the answer leaves them out");
        }
    }

    private List<ApiObject> optional(ResourceType type, String namespace) {
        return permitted(type, namespace, "", "");
    }

    private List<ApiObject> permitted(ResourceType type, String namespace, String selectorKind, String selector) {
        try {
            return type(type.gvk()).isEmpty() ? List.of() : list(type, namespace, selectorKind, selector);
        } catch (ApiException refusal) {
            if (!refusal.forbidden()) {
                throw refusal;
            }
            unread.add(type);
            return List.of();
        }
    }

    private List<ApiObject> list(ResourceType type, String namespace, String selectorKind, String selector) {
        if (type(type.gvk()).isEmpty()) {
            throw new IllegalArgumentException(
                    config.getMasterUrl() + " is not a hub: it serves no " + type.qualifiedName());
        }
        var objects = new ArrayList<ApiObject>();
        Request request =
                Request.of(Request.Verb.GET, type, new Key(namespace, ""), null).with(selectorKind, selector);
        server.list(request, tree -> {
            try {
                objects.add(Json.read(Json.requireShallow(tree), Inputs.typeOf(type.gvk())));
            } catch (JacksonException | Json.TooDeepException cause) {
                Unreadable odd = Unreadable.of(tree, cause);
                setAside.add(odd);
                warnings.println(Table.plain("warning: " + odd.problem() + ", and is set aside"));
            }
        });
        return objects;
    }
}
