package dev.flotilla.admin.rest;

import dev.flotilla.admin.security.Right;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.client.KindNames;
import dev.flotilla.kube.hub.Templates;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/**
 * What one caller may see and do, for the length of one request. A refusal depends on their rights alone, never on
 * what exists.
 */
public final class View {
    private static final Map<String, ResourceType> OWN_KINDS = Stream.of(
                    Kinds.CLUSTER,
                    Kinds.POLICY,
                    Kinds.CLUSTER_POLICY,
                    Kinds.OVERRIDE,
                    Kinds.CLUSTER_OVERRIDE,
                    Kinds.QUOTA,
                    Kinds.FEDERATED_HPA,
                    Kinds.ROLLOUT_POLICY,
                    Kinds.CLUSTER_ROLLOUT_POLICY,
                    Kinds.DELETION_BUDGET,
                    Kinds.REBALANCE_POLICY,
                    Kinds.CLUSTER_REBALANCE_POLICY,
                    Kinds.DRIFT_POLICY,
                    Kinds.CLUSTER_DRIFT_POLICY)
            .collect(Collectors.toMap(type -> type.gvk().groupKind(), type -> type));

    private final Templates templates;

    private final Predicate<Right> review;
    private final Map<Right, Boolean> answers = new HashMap<>();
    private final Map<ObjectId, Boolean> seen = new HashMap<>();

    View(Templates templates, Predicate<Right> review) {
        this.templates = templates;

        this.review = review;
    }

    /** Asks about all namespaces first, which settles every later question for an administrator. */
    boolean may(Right right) {
        if (right.type() == null) {
            return answers.computeIfAbsent(right, review::test);
        }
        var everywhere = new Right(right.verb(), right.type(), "", "");
        return answers.computeIfAbsent(everywhere, review::test) || answers.computeIfAbsent(right, review::test);
    }

    void require(Right right) {
        if (!may(right)) {
            throw forbidden(right.toString());
        }
    }

    /** Whether they may see where the objects of a namespace are placed; those of no namespace if it is empty. */
    boolean seesPlacements(String namespace) {
        return may(Right.list(bindingType(namespace), namespace));
    }

    /** Whether a template may appear in a list, a count or a what-if. */
    boolean sees(ObjectId template) {
        return seen.computeIfAbsent(
                new ObjectId(template.apiVersion(), template.kind(), template.namespace(), ""),
                id -> seesPlacements(id.namespace()) && mayList(id));
    }

    /** Whether they may list the objects of that one's kind in its namespace. */
    boolean mayList(ObjectId object) {
        // A binding may outlive its template's kind. It is then shown to those who may list the whole group.
        ResourceType type = typeOf(object.gvk())
                .orElseGet(
                        () -> new ResourceType(object.gvk(), "*", object.key().namespaced()));
        return may(Right.list(type, object.namespace()));
    }

    /** Empty unless it is a kind of template, or one of Flotilla's own that a what-if takes. */
    Optional<ResourceType> typeOf(Gvk kind) {
        return Optional.ofNullable(OWN_KINDS.get(kind.groupKind()))
                .or(() -> templates.served(kind).map(Discovery.Served::type));
    }

    /** The same, by any name that kubectl takes, but for the short names of Flotilla's own kinds. */
    Optional<ResourceType> resolve(String kind) {
        return KindNames.resolve(templates.kinds(), kind)
                .or(() -> KindNames.resolve(
                        OWN_KINDS.values().stream()
                                .map(type -> new Discovery.Served(type, true, false, List.of()))
                                .toList(),
                        kind));
    }

    boolean mayListAnywhere(ResourceType type) {
        return may(Right.list(type, ""))
                || templates.store(Kinds.NAMESPACE.gvk()).readable().stream()
                        .anyMatch(namespace -> may(Right.list(type, namespace.name())));
    }

    /** @param namespace empty to ask for any at all */
    void requirePlacements(String namespace) {
        if (!namespace.isEmpty()) {
            require(Right.list(Kinds.BINDING, namespace));
        } else if (!seesAnyPlacements()) {
            throw forbidden("list " + Kinds.BINDING.qualifiedName() + " in any namespace");
        }
    }

    /** For the routes that are about the API itself. */
    void requireAnyRight() {
        if (!may(Right.list(Kinds.CLUSTER, "")) && !seesAnyPlacements()) {
            throw forbidden("list " + Kinds.CLUSTER.qualifiedName() + ", nor " + Kinds.BINDING.qualifiedName()
                    + " in any namespace");
        }
    }

    /** The template that a request names, which need not exist. The caller must have the right to get it. */
    ObjectId template(String kind, String namespace, String name) {
        ResourceType type = KindNames.resolve(templates.kinds(), kind)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND, "The hub serves no kind called " + kind + " that can be propagated."));
        if (name.isEmpty() || (type.namespaced() && namespace.isEmpty())) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST,
                    "A " + type.gvk().kind() + " needs a " + (name.isEmpty() ? "name." : "namespace."));
        }
        var key = new Key(type.namespaced() ? namespace : "", name);
        require(Right.on("get", type, key));
        return ObjectId.of(type.gvk(), key);
    }

    static ResourceType bindingType(String namespace) {
        return namespace.isEmpty() ? Kinds.CLUSTER_BINDING : Kinds.BINDING;
    }

    boolean seesAnyPlacements() {
        return may(Right.list(Kinds.BINDING, "")) || seesPlacements("") || mayListAnywhere(Kinds.BINDING);
    }

    private static ResponseStatusException forbidden(String what) {
        return new ResponseStatusException(HttpStatus.FORBIDDEN, "You may not " + what + ".");
    }
}
