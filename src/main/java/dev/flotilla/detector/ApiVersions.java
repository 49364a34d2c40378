package dev.flotilla.detector;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.matching.ResourceSelectors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides in which versions of its kind a template is delivered. */
final class ApiVersions {
    private ApiVersions() {}

    /**
     * Lists them on the binding. The policy's comes first, since a user's overrides and scripts are written for that one;
     * so a version that is added to a CRD changes nothing until a policy names it.
     *
     * @param holder null for a dependency, which keeps the version that it has
     * @param served see {@link Conversions#versionsOf}
     */
    static Binding record(Binding binding, Unstructured template, @Nullable Policy holder, List<String> served) {
        if (served.isEmpty()) {
            return binding;
        }
        var order = new ArrayList<>(served);
        // Every member serves the preferred version of these groups, and the older ones cannot say all that it does.
        if (served.size() > 1 && template.gvk().group().contains(".")) {
            String first = Optional.ofNullable(holder)
                    .flatMap(policy ->
                            ResourceSelectors.versionNamed(policy.spec().resourceSelectors(), template))
                    .orElse(binding.versions().get(0).apiVersion());
            order.sort(Comparator.comparing(version -> !version.equals(first)));
        }
        return binding.withMetadata(binding.metadata()
                .withAnnotation(Annotations.API_VERSIONS, order.size() > 1 ? String.join(",", order) : ""));
    }
}
