package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.matching.ClusterAffinities;
import dev.flotilla.room.Demand;
import dev.flotilla.room.Demands;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What a workload's pods ask of each cluster, after the overrides that can change their requests or their nodes. */
public final class OverriddenDemands implements Demands {
    private final Function<ObjectId, Optional<Unstructured>> templates;
    private final OverrideIndex overrides;
    private final Interpreter interpreter;

    public OverriddenDemands(
            Function<ObjectId, Optional<Unstructured>> templates, OverrideIndex overrides, Interpreter interpreter) {
        this.templates = templates;
        this.overrides = overrides;
        this.interpreter = interpreter;
    }

    @Override
    public void onChange(Runnable listener) {
        overrides.onChange(listener);
    }

    @Override
    public Function<Cluster, List<Demand>> of(Binding binding) {
        List<Demand> asBound = Demand.unitOf(binding);
        Revision revision = revisionOf(binding).orElse(null);
        // The other overriders reach only images, arguments, metadata and embedded documents.
        List<OverridePolicy.Rule> rules = revision == null
                ? List.of()
                : revision.overrides().stream()
                        .flatMap(policy -> policy.rules().stream())
                        .filter(rule -> !rule.overriders().plaintext().isEmpty())
                        .toList();
        if (revision == null || rules.isEmpty()) {
            return cluster -> asBound;
        }
        var byRules = new HashMap<List<Boolean>, List<Demand>>();
        return cluster -> byRules.computeIfAbsent(
                rules.stream()
                        .map(rule -> ClusterAffinities.matches(rule.targetCluster(), cluster))
                        .toList(),
                ignored -> overridden(revision, cluster).orElse(asBound));
    }

    /** A script or a webhook is not asked, since every placement by room would wait for it. */
    private Optional<Revision> revisionOf(Binding binding) {
        try {
            return templates
                    .apply(binding.templateId())
                    .filter(template -> binding.spec().components().isEmpty())
                    .filter(template -> interpreter
                            .source(template.gvk(), Operation.REPLICAS)
                            .filter(source -> source.origin() == Source.Origin.BUILT_IN)
                            .isPresent())
                    .map(overrides::revisionOf);
        } catch (RenderException | NotReadyException unknown) {
            return Optional.empty();
        }
    }

    /** Empty if an override fails, which rendering reports. */
    private Optional<List<Demand>> overridden(Revision revision, Cluster cluster) {
        Unstructured template = revision.template();
        try {
            return interpreter
                    .replicas(new Overrides(revision, template.tree(), cluster).manifest())
                    .map(replicas -> Demand.unitOf(template.key().namespace(), replicas.requirements(), List.of()));
        } catch (RenderException | InterpreterException failure) {
            return Optional.empty();
        }
    }
}
