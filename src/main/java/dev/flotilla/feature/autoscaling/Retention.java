package dev.flotilla.feature.autoscaling;

import dev.flotilla.api.autoscaling.ScaleTarget;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.MemberStatus;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Decides which templates leave their replicas to members' autoscalers, and what their own count should then be. */
public final class Retention {
    public static final Gvk AUTOSCALER = new Gvk("autoscaling/v2", "HorizontalPodAutoscaler");

    /** Tells a label that we added from one that a user did, even if its autoscaler goes while we are down. */
    static final String ADDED = "flotilla.dev/retained-for-autoscaler";

    private Retention() {}

    /** What an object scales, if it is an autoscaler. */
    public static Optional<ObjectId> targetOf(Unstructured object) {
        return object.gvk().equals(AUTOSCALER)
                ? Optional.of(Json.read(object.tree().at("/spec/scaleTargetRef"), ScaleTarget.class)
                        .in(object.key().namespace()))
                : Optional.empty();
    }

    public static boolean retains(Meta template) {
        return template.label(Labels.RETAIN_REPLICAS).equals("true");
    }

    /**
     * The template's metadata with the label added or removed. An autoscaler that has lost its policy keeps its
     * copies, so it keeps the label too.
     *
     * @param autoscalers those that target the template
     * @param released whether one has just stopped doing so
     */
    public static Meta labelled(Meta template, List<Meta> autoscalers, boolean released) {
        if (!retains(template)
                && autoscalers.stream()
                        .anyMatch(autoscaler -> Claim.on(autoscaler).isPresent())) {
            return template.withLabel(Labels.RETAIN_REPLICAS, "true").withAnnotation(ADDED, "true");
        }
        if (autoscalers.isEmpty() && (released || !template.annotation(ADDED).isEmpty())) {
            return template.withLabel(Labels.RETAIN_REPLICAS, "").withAnnotation(ADDED, "");
        }
        return template;
    }

    /** The members' total, if a divided Deployment asks for another number and every member has settled. */
    static Optional<Integer> replicas(Unstructured deployment, Binding binding) {
        ObjectNode tree = deployment.tree();
        int asked = tree.at("/spec/replicas").asInt(0);
        int running = tree.at("/status/replicas").asInt(0);
        Placement placement = binding.spec().placement();
        boolean divided = placement != null && placement.divided();
        boolean placed = binding.spec().replicas() == asked
                && !Condition.holds(binding.status().conditions(), BindingStatus.MOVE_WAITING)
                && binding.status().schedulerObservedGeneration()
                        == binding.metadata().generation();
        // During a rollout the count includes surge pods.
        boolean rolledOut = tree.at("/status/observedGeneration").asLong(0)
                        == deployment.metadata().generation()
                && tree.at("/status/updatedReplicas").asInt(0) == running;
        return retains(deployment.metadata())
                        && divided
                        && placed
                        && rolledOut
                        && running != asked
                        && allReport(binding, running)
                ? Optional.of(running)
                : Optional.empty();
    }

    /** An autoscaler never goes down to zero, so a member that says zero has not started yet. */
    private static boolean allReport(Binding binding, int total) {
        List<MemberStatus> reports = binding.status().aggregatedStatus();
        return !reports.isEmpty()
                && reports.size() == binding.spec().clusters().size()
                && reports.stream()
                        .allMatch(report ->
                                binding.spec().target(report.clusterName()).isPresent() && running(report) > 0)
                && reports.stream().mapToInt(Retention::running).sum() == total;
    }

    private static int running(MemberStatus report) {
        RawJson status = report.status();
        return status == null ? 0 : status.tree().path("replicas").asInt(0);
    }
}
