package dev.flotilla.plan;

import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.matching.ResourceSelectors;
import dev.flotilla.matching.SelectorIndex;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the policies and overrides that select a template by another version of its kind than it is read in. */
public final class OtherVersions {
    private OtherVersions() {}

    /** One sentence for each such policy and template, sorted. */
    public static List<String> in(Snapshot snapshot) {
        return Stream.concat(
                        among(snapshot.policies(), policy -> policy.spec().resourceSelectors(), snapshot.templates()),
                        among(
                                snapshot.overrides(),
                                override -> override.spec().resourceSelectors(),
                                snapshot.templates()))
                .sorted()
                .toList();
    }

    private static <T extends ApiObject> Stream<String> among(
            List<T> policies, Function<T, List<ResourceSelector>> selectorsOf, List<Unstructured> templates) {
        var index = new SelectorIndex<T>();
        policies.forEach(policy -> index.put(policy.key(), selectorsOf.apply(policy), policy));
        return templates.stream()
                .flatMap(template -> index
                        .matching(template.id(), template.metadata().labels())
                        .stream()
                        .flatMap(policy -> ResourceSelectors.versionNamed(selectorsOf.apply(policy), template)
                                .filter(named -> !named.equals(template.gvk().apiVersion()))
                                .map(named -> policy + " names " + named + ", and so selects " + template + " of "
                                        + template.gvk().apiVersion())
                                .stream()));
    }
}
