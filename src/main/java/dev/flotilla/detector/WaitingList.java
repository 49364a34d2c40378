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

/** The templates that no policy holds. It is read off the caches, so a standby has it too, and it drives nothing. */
public final class WaitingList {
    private static final List<String> BUILT_IN_KEYS = List.of(
            "kubernetes.io/bootstrapping",
            "kube-aggregator.kubernetes.io/automanaged",
            "apf.kubernetes.io/autoupdate-spec",
            Annotations.DEFINITION_DIGEST);

    private final Templates templates;
    private final Bindings bindings;
    private final InformerRegistry registry;

    private final Detection detection;
    private final Index<Unstructured, Boolean, ObjectId> unclaimed;

    public WaitingList(Templates templates, Bindings bindings, InformerRegistry registry, Scope scope, Claims claims) {
        this.templates = templates;
        this.bindings = bindings;
        this.registry = registry;

        this.detection = claims.detection();
        this.unclaimed = templates.index(template ->
                Claim.on(template.metadata()).isEmpty() && scope.includes(template) && !needsNoPolicy(template)
                        ? List.of(true)
                        : List.of());
    }

    /** In order of apiVersion, kind, namespace and name. An object that is delivered as a dependency is not waiting. */
    public List<ObjectId> templates() {
        return unclaimed.get(true).stream()
                .filter(id -> templates
                        .peek(id)
                        .filter(template -> template.id().equals(id))
                        .isPresent())
                .filter(id -> bindings.of(id)
                        .filter(binding -> !binding.spec().requiredBy().isEmpty())
                        .isEmpty())
                .toList();
    }

    /** Namespaces go by themselves, and some two hundred objects are the hub's own furniture. */
    private static boolean needsNoPolicy(Unstructured template) {
        Meta meta = template.metadata();
        return template.gvk().equals(Kinds.NAMESPACE.gvk())
                || BUILT_IN_KEYS.stream()
                        .anyMatch(key -> meta.labels().containsKey(key)
                                || meta.annotations().containsKey(key));
    }

    public int length() {
        return templates().size();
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
                    case NO_POLICY, OUT_OF_SCOPE -> "no policy selects it";
                    case AWAITS_OVERRIDES ->
                        verdict.candidates().get(0).policy() + " waits for the overrides "
                                + String.join(", ", verdict.missingOverrides());
                    case CLAIMED, KEPT, PREEMPTED -> verdict.holder() + " is about to claim it";
                })
                .orElse("it has been deleted");
    }
}
