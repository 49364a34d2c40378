package dev.flotilla.feature.rollout;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.DependencyRecord;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.matching.Shares;
import dev.flotilla.member.Observations;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the {@link Evidence} for a rollout off the caches. */
final class Witness {
    private final Works works;
    private final Clusters clusters;
    private final Observations observations;
    private final Interpreter interpreter;

    Witness(Works works, Clusters clusters, Observations observations, Interpreter interpreter) {
        this.works = works;
        this.clusters = clusters;
        this.observations = observations;
        this.interpreter = interpreter;
    }

    /** A copy with no replicas is healthy whatever it holds, and so is left out. */
    List<Evidence> of(Unstructured template, Binding binding, Instant leadingSince) {
        works.requireCaughtUp();
        clusters.requireCaughtUp();
        var byCluster = new HashMap<String, Work>();
        works.currentOf(binding.key()).stream()
                .filter(work -> !work.metadata().terminating()
                        && work.metadata().annotation(Annotations.KEPT).isEmpty())
                .forEach(work -> byCluster.put(work.cluster(), work));
        SortedSet<String> names = binding.spec().deliveredTo();
        names.addAll(byCluster.keySet());
        if (Shares.counted(binding.spec())) {
            binding.spec().clusters().stream()
                    .filter(target -> target.replicas() == 0)
                    .forEach(target -> names.remove(target.name()));
        }
        return names.stream()
                .flatMap(name -> clusters.named(name).stream())
                .map(cluster -> of(template, binding, cluster, byCluster.get(cluster.name()), leadingSince))
                .toList();
    }

    private Evidence of(
            Unstructured template, Binding binding, Cluster cluster, @Nullable Work work, Instant leadingSince) {
        Optional<Instant> contact = observations.contact(cluster.name()).map(Observations.Contact::since);
        Optional<Instant> readySince = Condition.find(cluster.status().conditions(), ClusterStatus.READY)
                .map(Condition::lastTransitionTime);
        Instant watchedSince = Stream.of(contact, readySince)
                .flatMap(Optional::stream)
                .reduce(leadingSince, BinaryOperator.maxBy(Comparator.naturalOrder()));
        String away = Evidence.away(binding, cluster, contact.isPresent(), work);
        if (work == null) {
            return new Evidence(cluster, away, 0, "", watchedSince);
        }
        String trouble = Evidence.troubleOf(work);
        if (trouble.isEmpty() && Stages.followsDependants(template.gvk())) {
            trouble = unwellDependant(template, cluster)
                    .map(workload -> "has " + workload + " unhealthy, which depends on it")
                    .orElse("");
        }
        return new Evidence(cluster, away, work.revision(), trouble, watchedSince);
    }

    /** By what the workloads there run, whether or not their policies take dependencies along. */
    private Optional<ObjectId> unwellDependant(Unstructured configuration, Cluster cluster) {
        return works.in(cluster.name(), configuration.key().namespace()).stream()
                .flatMap(work -> works.status().view(work.key()).stream())
                .filter(work -> !work.metadata().terminating()
                        && !Copy.of(work).stream().allMatch(copy -> copy.seen().healthy()))
                .flatMap(work -> work.manifests().stream())
                .filter(manifest -> mayDependOn(manifest, configuration))
                .map(Manifest::id)
                .findFirst();
    }

    private boolean mayDependOn(Manifest workload, Unstructured configuration) {
        try {
            return DependencyRecord.names(interpreter.dependencies(workload.tree()), configuration);
        } catch (InterpreterException unknown) {
            return true;
        }
    }
}
