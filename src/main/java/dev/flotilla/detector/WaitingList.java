package dev.flotilla.detector;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.cache.InformerRegistry;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Templates;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The templates on which no policy acts. It is read off the caches, so a standby has it too, and it drives nothing. */
public final class WaitingList {
    private static final List<String> BUILT_IN_KEYS = List.of(
            "kubernetes.io/bootstrapping",
            "kube-aggregator.kubernetes.io/automanaged",
            "apf.kubernetes.io/autoupdate-spec",
            "ipaddress.kubernetes.io/managed-by",
            Annotations.DEFINITION_DIGEST);

    /** What an API server makes for itself with no mark at all, by {@link ObjectId#identity()}. */
    private static final Set<String> BUILT_IN = Set.of(
            "Service./default/kubernetes",
            "Endpoints./default/kubernetes",
            "EndpointSlice.discovery.k8s.io/default/kubernetes",
            "ServiceCIDR.networking.k8s.io//kubernetes",
            "PriorityClass.scheduling.k8s.io//system-cluster-critical",
            "PriorityClass.scheduling.k8s.io//system-node-critical");

    private final Templates templates;
    private final Bindings bindings;
    private final InformerRegistry registry;

    private final Detection detection;
    private final Index<Unstructured, Boolean, ObjectId> unclaimed;
    private final Claims claims;

    public WaitingList(Templates templates, Bindings bindings, InformerRegistry registry, Scope scope, Claims claims) {
        this.templates = templates;
        this.bindings = bindings;
        this.registry = registry;

        this.claims = claims;
        this.detection = claims.detection();
        this.unclaimed = templates.index(template ->
                Claim.on(template.metadata()).isEmpty() && scope.includes(template) && !needsNoPolicy(template)
                        ? List.of(true)
                        : List.of());
    }

    /**
     * In order of apiVersion, kind, namespace and name. An object that is or was delivered as a dependency is not
     * waiting. One that a policy has claimed is, for as long as it has no binding: it would otherwise be on no list.
     */
    public List<ObjectId> templates() {
        Stream<ObjectId> unselected = unclaimed.get(true).stream()
                .filter(id -> bindings.of(id)
                        .filter(binding -> !binding.spec().requiredBy().isEmpty() || binding.isFormerDependency())
                        .isEmpty());
        return Stream.concat(
                        unselected,
                        claims.all().stream().filter(id -> bindings.of(id).isEmpty()))
                .filter(id -> templates
                        .peek(id)
                        .filter(template -> template.id().equals(id))
                        .isPresent())
                .sorted()
                .distinct()
                .toList();
    }

    /** Namespaces go by themselves, and some two hundred objects are the hub's own furniture. */
    private static boolean needsNoPolicy(Unstructured template) {
        Meta meta = template.metadata();
        return template.gvk().equals(Kinds.NAMESPACE.gvk())
                || BUILT_IN.contains(template.id().identity())
                || BUILT_IN_KEYS.stream()
                        .anyMatch(key -> meta.labels().containsKey(key)
                                || meta.annotations().containsKey(key));
    }

    public int length() {
        return templates().size();
    }

    /** The template, if no policy selects it. */
    public Optional<Unstructured> unselected(ObjectId id) {
        return templates
                .peek(id)
                .filter(template ->
                        registry.ready() && detection.verdict(template).outcome() == Verdict.Outcome.NO_POLICY);
    }

    /** Why a template is on the list, in a few words. */
    public String reason(ObjectId id) {
        if (!registry.ready()) {
            return "the policies have not been listed yet";
        }
        return templates
                .peek(id)
                .map(detection::verdict)
                .map(verdict -> switch (verdict.outcome()) {
                    case NO_POLICY, OUT_OF_SCOPE ->
                        bindings.of(id).isPresent()
                                ? "no policy selects it any more, so edits go nowhere"
                                : "no policy selects it";
                    case AWAITS_OVERRIDES ->
                        verdict.candidates().get(0).policy() + " waits for the overrides "
                                + String.join(", ", verdict.missingOverrides());
                    case CLAIMED, PREEMPTED -> verdict.holder() + " is about to claim it";
                    case KEPT ->
                        verdict.holder()
                                + (Objects.requireNonNull(verdict.holder()).lazy()
                                        ? " is lazy, and waits for its next change"
                                        : " has claimed it, but it has no binding yet; if this lasts, its explanation says why");
                })
                .orElse("it has been deleted");
    }
}
