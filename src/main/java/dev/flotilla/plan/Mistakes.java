package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.DependencyRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Finds the {@link Mistake}s in a snapshot, whose bindings say where its templates go. */
public final class Mistakes {
    /** Each member makes its own. */
    private static final String ROOT_CERTIFICATE = "kube-root-ca.crt";

    private static final Gvk CRON_JOB = new Gvk("batch/v1", "CronJob");

    private final Snapshot snapshot;
    private final KnownKinds kinds;
    private final Set<String> clusters;
    private final Set<String> present;
    private final Map<String, Binding> bindings = new HashMap<>();
    private final DisruptionBudgets budgets;

    public Mistakes(Snapshot snapshot) {
        this.snapshot = snapshot;
        kinds = new KnownKinds(snapshot.horizon().served(), snapshot.templates());
        clusters = snapshot.clusters().stream().map(Cluster::name).collect(Collectors.toSet());
        present = snapshot.templates().stream()
                .filter(template -> !template.metadata().terminating())
                .map(template -> template.id().identity())
                .collect(Collectors.toSet());
        snapshot.bindings().forEach(binding -> bindings.put(binding.templateId().identity(), binding));
        budgets = new DisruptionBudgets(snapshot, this::bindingOf);
    }

    /** Errors first. */
    public List<Mistake> all() {
        return sorted(Stream.of(
                Naming.in(snapshot).flatMap(this::ofNames),
                snapshot.templates().stream().flatMap(this::ofTemplate),
                budgets.unmet(involved -> true)));
    }

    /** Those of a template, of its namespace, and of the policies and disruption budgets that bear on it. */
    List<Mistake> about(Unstructured template) {
        ObjectId namespace = ObjectId.of(
                Kinds.NAMESPACE.gvk(), Key.clusterScoped(template.key().namespace()));
        return sorted(Stream.of(
                Naming.in(snapshot).filter(naming -> naming.bearsOn(template)).flatMap(this::ofNames),
                ofTemplate(template),
                snapshot.templates().stream()
                        .filter(each -> each.id().equals(namespace))
                        .flatMap(this::ofNamespace),
                budgets.unmet(template.id()::equals)));
    }

    /** The objects that a workload names, and that are to follow it. */
    public static List<ObjectId> dependenciesOf(Binding binding) {
        return DependencyRecord.of(binding).stream()
                .filter(reference -> !reference.name().isEmpty())
                .map(reference ->
                        ObjectId.of(reference.gvk(), new Key(binding.key().namespace(), reference.name())))
                .toList();
    }

    private Stream<Mistake> ofNames(Naming naming) {
        return Stream.concat(
                naming.selectors().stream()
                        .flatMap(selector -> kinds.check(naming.subject(), "selects", selector.gvk()).stream()),
                naming.clusters().stream()
                        .filter(name -> !clusters.contains(name)
                                && snapshot.horizon()
                                        .covers()
                                        .test(ObjectId.of(Kinds.CLUSTER.gvk(), Key.clusterScoped(name))))
                        .map(name -> new Mistake(
                                Mistake.Severity.ERROR,
                                naming.subject(),
                                "names the cluster " + name + ", but no Cluster has that name",
                                Spelling.closest(name, clusters))));
    }

    private Stream<Mistake> ofTemplate(Unstructured template) {
        var found = new ArrayList<Mistake>(0);
        kinds.check(template.id(), "has", template.gvk()).ifPresent(found::add);
        if (template.gvk().equals(Kinds.NAMESPACE.gvk())) {
            ofNamespace(template).forEach(found::add);
        }
        bindingOf(template).ifPresent(binding -> {
            dependenciesOf(binding).stream()
                    .filter(needed -> isMissing(needed) && !isOptional(template.tree(), needed.name()))
                    .forEach(needed ->
                            found.add(Mistake.error(template.id(), "depends on " + needed + ", which does not exist")));
            if (template.gvk().equals(CRON_JOB) && binding.spec().deliveredTo().size() > 1) {
                found.add(Mistake.warning(
                        template.id(),
                        "runs in each of " + String.join(", ", binding.spec().deliveredTo())
                                + " on every schedule; to have it run once, place it in one cluster"));
            }
        });
        return found.stream();
    }

    /** Pod Security and network policies go by these labels, so their absence is not harmless. */
    private Stream<Mistake> ofNamespace(Unstructured namespace) {
        List<String> labels = namespace.metadata().labels().keySet().stream()
                .filter(key -> !key.equals("kubernetes.io/metadata.name") && !key.contains("karmada.io/"))
                .sorted()
                .toList();
        List<String> unreached = labels.isEmpty() || mayOverwrite(namespace)
                ? List.of()
                : snapshot.works().stream()
                        .filter(work -> work.refused()
                                && work.holds(namespace.id().identity())
                                && Condition.find(work.status().conditions(), Work.APPLIED)
                                        .filter(applied -> applied.message().contains(Work.NAME_TAKEN))
                                        .isPresent())
                        .map(Work::cluster)
                        .sorted()
                        .toList();
        return unreached.isEmpty()
                ? Stream.empty()
                : Stream.of(Mistake.warning(
                        namespace.id(),
                        "has labels (" + String.join(", ", labels) + ") that do not reach "
                                + String.join(", ", unreached)
                                + ", where a namespace of that name is the member's own; the annotation "
                                + Annotations.CONFLICT_RESOLUTION + "=overwrite takes it over"));
    }

    private static boolean mayOverwrite(Unstructured template) {
        return template.metadata()
                .annotation(Annotations.CONFLICT_RESOLUTION)
                .equals(ConflictResolution.OVERWRITE.annotationValue());
    }

    private boolean isMissing(ObjectId needed) {
        return !present.contains(needed.identity())
                && !needed.name().equals(ROOT_CERTIFICATE)
                && snapshot.horizon().covers().test(needed);
    }

    private static boolean isOptional(JsonNode template, String name) {
        return template.findParents("optional").stream()
                .filter(reference -> reference.path("optional").asBoolean(false))
                .anyMatch(reference -> Stream.of("name", "secretName")
                        .anyMatch(field -> reference.path(field).asString("").equals(name)));
    }

    private Optional<Binding> bindingOf(Unstructured template) {
        return Optional.ofNullable(bindings.get(template.id().identity()));
    }

    private static List<Mistake> sorted(Stream<Stream<Mistake>> found) {
        return found.flatMap(Function.identity()).distinct().sorted().toList();
    }
}
