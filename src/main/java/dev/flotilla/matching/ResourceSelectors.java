package dev.flotilla.matching;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;

/** Whether, and how specifically, a policy's selectors name an object.  */
public final class ResourceSelectors {
    public static final int NO_MATCH = 0;
    public static final int BY_KIND = 1;
    public static final int BY_LABELS = 2;
    public static final int BY_NAME = 3;

    private static final Set<String> AUTOSCALING = Set.of("autoscaling/v1", "autoscaling/v2");

    private ResourceSelectors() {}

    /**
     * Whether a selector names the object's API, in any version. A group with a domain gains and loses versions, which must
     * release nothing. Those without are Kubernetes' oldest, whose other versions are long gone.
     */
    public static boolean namesApiOf(ResourceSelector selector, ObjectId object) {
        if (selector.apiVersion().equals(object.apiVersion())) {
            return true;
        }
        String group = object.gvk().group();
        return group.contains(".")
                ? group.equals(selector.gvk().group())
                : AUTOSCALING.containsAll(List.of(selector.apiVersion(), object.apiVersion()));
    }

    /**
     * The implicit priority of the best selector that matches.
     *
     * @param policyNamespace if not empty, nothing outside it matches, whatever the selectors say
     */
    public static int specificity(
            List<ResourceSelector> selectors, String policyNamespace, ObjectId object, Map<String, String> labels) {
        if (!policyNamespace.isEmpty() && !policyNamespace.equals(object.namespace())) {
            return NO_MATCH;
        }
        int best = NO_MATCH;
        for (ResourceSelector selector : selectors) {
            best = Math.max(best, specificity(selector, object, labels));
        }
        return best;
    }

    /** The API version of the best selector that matches; empty if none does. */
    public static Optional<String> versionNamed(List<ResourceSelector> selectors, Unstructured object) {
        ToIntFunction<ResourceSelector> specificity =
                selector -> specificity(selector, object.id(), object.metadata().labels());
        // Among equals the object's own version wins, as a policy may list several.
        return selectors.stream()
                .filter(selector -> specificity.applyAsInt(selector) > NO_MATCH)
                .max(Comparator.comparingInt(specificity)
                        .thenComparing(selector -> selector.gvk().equals(object.gvk())))
                .map(ResourceSelector::apiVersion);
    }

    static int specificity(ResourceSelector selector, ObjectId object, Map<String, String> labels) {
        if (!selector.kind().equals(object.kind())
                || !namesApiOf(selector, object)
                || !(selector.namespace().isEmpty() || selector.namespace().equals(object.namespace()))) {
            return NO_MATCH;
        }
        if (!selector.name().isEmpty()) {
            return selector.name().equals(object.name()) ? BY_NAME : NO_MATCH;
        }
        if (selector.labelSelector() == null) {
            return BY_KIND;
        }
        return LabelSelectors.matches(selector.labelSelector(), labels) ? BY_LABELS : NO_MATCH;
    }
}
