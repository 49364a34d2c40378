package dev.flotilla.feature.quota;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.ClusterStatus;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.interpreter.builtin.Pods;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.render.OverrideIndex;
import dev.flotilla.render.RenderException;
import dev.flotilla.render.WorkRenderer;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.springframework.util.ConcurrentLruCache;
import tools.jackson.databind.node.ObjectNode;

/** Measures what a workload's pods request, by the manifests that its clusters get. Thread-safe. */
public final class Meter implements QuotaGate.Usage {
    /** What the meter reads: the hub's caches, or a plan's snapshot. */
    public interface Hub {
        Optional<Unstructured> template(ObjectId id);

        Optional<Cluster> cluster(String name);

        /** By cluster, the manifests that have been sent for the shares that the binding has now. */
        Map<String, Manifest> sent(Binding binding);
    }

    private static final int REMEMBERED_MANIFESTS = 10_000;

    /** {@code onEachNode} says that the requests are those of one node. */
    private record Demand(Map<String, Quantity> requests, boolean onEachNode) {}

    private record Question(Manifest manifest, List<Optional<Source>> rules) {}

    private final Hub hub;
    private final Interpreter interpreter;
    private final OverrideIndex overrides;
    private final WorkRenderer renderer;

    /** Each placement asks about every workload of its namespace, and a script's answer is slow. */
    private final ConcurrentLruCache<Question, Demand> demands = new ConcurrentLruCache<>(
            REMEMBERED_MANIFESTS, question -> demandOf(question.manifest().tree()));

    public Meter(Hub hub, Interpreter interpreter, OverrideIndex overrides) {
        this.hub = hub;
        this.interpreter = interpreter;
        this.overrides = overrides;
        this.renderer = new WorkRenderer(interpreter, Conversions.OFFLINE);
    }

    /** Whether objects of a kind run pods that can be counted. */
    public boolean counts(Gvk kind) {
        return !podsOf(kind).isEmpty() || rulesOf(kind).stream().anyMatch(Optional::isPresent);
    }

    @Override
    public Map<String, Quantity> asked(Binding binding) {
        return counts(binding.templateId().gvk()) ? measure(binding, cluster -> rendered(binding, cluster)) : Map.of();
    }

    @Override
    public Map<String, Quantity> taken(Binding binding) {
        if (!counts(binding.templateId().gvk())) {
            return Map.of();
        }
        Map<String, Manifest> sent = hub.sent(binding);
        return measure(
                binding,
                cluster -> Optional.ofNullable(sent.get(cluster.name())).or(() -> rendered(binding, cluster)));
    }

    private Optional<Manifest> rendered(Binding binding, Cluster cluster) {
        return hub.template(binding.templateId())
                .filter(binding::follows)
                .map(template -> renderer.render(
                                binding,
                                overrides.revisionOf(template),
                                new WorkRenderer.Target(cluster, template.name(), null))
                        .work()
                        .manifests()
                        .get(0));
    }

    /** What cannot be rendered or read counts as its binding says. */
    private Map<String, Quantity> measure(Binding binding, Function<Cluster, Optional<Manifest>> manifestFor) {
        var total = new TreeMap<String, Quantity>();
        Map<String, Integer> shares = binding.spec().shares();
        for (String name : binding.spec().deliveredTo()) {
            Optional<Cluster> cluster = hub.cluster(name);
            try {
                Optional<Manifest> manifest = cluster.flatMap(manifestFor);
                if (manifest.isPresent()) {
                    add(total, manifest.get(), cluster.orElseThrow());
                    continue;
                }
            } catch (RenderException | InterpreterException unknown) {
                // The stage that meets it reports it.
            }
            Accounting.add(
                    total,
                    Accounting.usage(binding.spec()
                            .withClusters(List.of(new TargetCluster(name, shares.getOrDefault(name, 0))))),
                    1);
        }
        return total;
    }

    private void add(Map<String, Quantity> total, Manifest manifest, Cluster cluster) {
        int nodes = Optional.ofNullable(cluster.status().nodeSummary())
                .map(ClusterStatus.NodeSummary::totalNum)
                .orElse(1);
        Demand demand = demands.get(new Question(manifest, rulesOf(manifest.id().gvk())));
        Accounting.add(total, demand.requests(), demand.onEachNode() ? nodes : 1);
    }

    private Demand demandOf(ObjectNode manifest) {
        var requests = new TreeMap<String, Quantity>();
        String pods = podsOf(Gvk.of(manifest));
        if (!pods.isEmpty()) {
            Optional.ofNullable(Pods.requirements(manifest.at(pods + "/template/spec")))
                    .ifPresent(needs -> Accounting.add(
                            requests,
                            needs.resourceRequest(),
                            manifest.at(pods + "/parallelism").asInt(1)));
            return new Demand(requests, Gvk.of(manifest).kind().equals("DaemonSet"));
        }
        List<Component> components = interpreter.components(manifest);
        components.forEach(component -> Optional.ofNullable(component.replicaRequirements())
                .ifPresent(needs -> Accounting.add(requests, needs.resourceRequest(), component.replicas())));
        if (components.isEmpty()) {
            interpreter
                    .replicas(manifest)
                    .ifPresent(replicas -> Optional.ofNullable(replicas.requirements())
                            .ifPresent(needs -> Accounting.add(requests, needs.resourceRequest(), replicas.count())));
        }
        return new Demand(requests, false);
    }

    /** Where the kinds that run pods but have no replicas keep their pod template. */
    private static String podsOf(Gvk kind) {
        return switch (kind.groupKind()) {
            case "DaemonSet.apps" -> "/spec";
            case "CronJob.batch" -> "/spec/jobTemplate/spec";
            default -> "";
        };
    }

    private List<Optional<Source>> rulesOf(Gvk kind) {
        return List.of(interpreter.source(kind, Operation.REPLICAS), interpreter.source(kind, Operation.COMPONENTS));
    }
}
