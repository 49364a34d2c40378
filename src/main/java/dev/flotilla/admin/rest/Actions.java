package dev.flotilla.admin.rest;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.ClusterSelection;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.HeldDeletions;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Disks;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.matching.ClusterAffinities;
import dev.flotilla.matching.Shares;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** What an operator can ask for, as plain writes to the hub. The commands and the REST API share it; it needs no Spring. */
public final class Actions {
    private static final int ATTEMPTS = 8;

    /** {@code changed} is false if the hub was as asked already. */
    public record Result(
            String action,
            String target,
            @JsonInclude(JsonInclude.Include.ALWAYS) boolean changed,
            String message) {}

    private final ApiServer hub;
    private final InstantSource clock;

    public Actions(ApiServer hub, InstantSource clock) {
        this.hub = hub;
        this.clock = clock;
    }

    /** Keeps new placements off a cluster. */
    public Result cordon(String cluster) {
        boolean changed = setTaints(cluster, taints -> with(taints, Taint.NO_SCHEDULE));
        return new Result("cordon", cluster, changed, cluster + (changed ? " is cordoned." : " was cordoned already."));
    }

    /** Cordons a cluster, and has the workloads that do not tolerate that evicted. */
    public Result drain(String cluster) {
        boolean changed = setTaints(cluster, taints -> with(with(taints, Taint.NO_SCHEDULE), Taint.NO_EXECUTE));
        return new Result(
                "drain",
                cluster,
                changed,
                cluster + (changed ? " is being drained." : " was being drained already.") + aboutData(cluster));
    }

    /** Undoes a cordon or a drain. Workloads that have left stay where they are. */
    public Result uncordon(String cluster) {
        boolean changed = setTaints(
                cluster,
                taints -> taints.stream()
                        .filter(taint -> !taint.key().equals(Taint.UNSCHEDULABLE))
                        .toList());
        return new Result("uncordon", cluster, changed, cluster + (changed ? " is uncordoned." : " was not cordoned."));
    }

    /** Has a binding placed afresh, regardless of where its replicas are now. */
    public Result reschedule(Binding known) {
        ObjectId template = known.templateId();
        boolean changed = patchSpec(known.type(), known.key(), tree -> {
            Binding binding = Json.read(tree, Binding.class);
            if (!binding.claimed() || binding.spec().placement() == null) {
                throw new ApiException(
                        409, "Conflict", template + " has no policy of its own, so there is nothing to reschedule");
            }
            // Times on the hub are whole seconds, and only a later one counts as a request.
            Instant last = Objects.requireNonNullElse(binding.status().lastScheduledTime(), Instant.EPOCH);
            Instant asked = Collections.max(List.of(now(), last.plusSeconds(1)));
            return Json.object().put("rescheduleTriggeredAt", asked.toString());
        });
        return new Result("reschedule", template.toString(), changed, template + " will be rescheduled.");
    }

    /**
     * Has many bindings placed afresh.
     *
     * @param cluster null for all of them; otherwise only those whose shares it could have a part in
     * @param namespace the one that they are all in; empty if they are of any
     */
    public Result rescheduleAll(List<Binding> bindings, @Nullable Cluster cluster, String namespace) {
        int count = 0;
        for (Binding binding : bindings) {
            if (binding.claimed()
                    && binding.oursToSchedule()
                    && (cluster == null || mayMoveToOrFrom(binding, cluster))) {
                try {
                    reschedule(binding);
                    count++;
                } catch (ApiException failure) {
                    if (!failure.notFound()) {
                        throw new ApiException(
                                failure.code(),
                                failure.reason(),
                                "stopped at " + binding.templateId() + ", after " + count + " others: "
                                        + failure.getMessage());
                    }
                }
            }
        }
        String which = (namespace.isEmpty() ? "" : " in " + namespace)
                + (cluster == null ? "" : " that may use " + cluster.name());
        return new Result(
                "reschedule",
                "workloads" + which,
                count > 0,
                count == 0
                        ? "No workload" + which + " needs rescheduling."
                        : count + (count == 1 ? " workload" : " workloads") + which + " will be rescheduled.");
    }

    /** One that is copied to every cluster that fits follows the fleet by itself. */
    static boolean mayMoveToOrFrom(Binding binding, Cluster cluster) {
        Placement placement = Objects.requireNonNullElse(binding.spec().placement(), Placement.ANYWHERE);
        boolean chooses = (placement.divided() && Shares.counted(binding.spec()))
                || !placement.spreadConstraints().isEmpty()
                || !placement.clusterAffinities().isEmpty();
        boolean admits = placement.clusterAffinities().isEmpty()
                ? ClusterAffinities.matches(placement.clusterAffinity(), cluster)
                : placement.clusterAffinities().stream()
                        .<ClusterSelection>flatMap(
                                term -> Stream.concat(Stream.of(term), term.overflowAffinities().stream()))
                        .anyMatch(selection -> ClusterAffinities.matches(selection, cluster));
        return chooses && (admits || binding.spec().target(cluster.name()).isPresent());
    }

    /** With the caller's own rights. */
    public static Optional<Binding> bindingOf(ApiServer hub, ObjectId template) {
        return hub.list(View.bindingType(template.namespace()), template.namespace()).stream()
                .map(tree -> Json.read(tree, Binding.class))
                .filter(binding -> binding.templateId().identity().equals(template.identity()))
                .findFirst();
    }

    /** Lets held deletions go: all of them, or else those that the filter names. */
    public Result approveDeletions(HeldDeletions.Filter filter, boolean all) {
        filter.requireDeliberate(all);
        int copies = writing(() -> new HeldDeletions(hub).approve(filter));
        return new Result(
                "approve-deletions",
                filter.toString(),
                copies > 0,
                copies == 0
                        ? "No such deletion is held."
                        : "Approved the deletion of " + copies + (copies == 1 ? " copy." : " copies."));
    }

    /** The error for a template that has no binding, or does not exist. */
    public static ApiException unbound(ObjectId template) {
        return new ApiException(404, "NotFound", "the hub has no binding for " + template);
    }

    /** Only a number, since whoever may drain a cluster need not be allowed to see what is in it. */
    private String aboutData(String cluster) {
        try {
            long holders = hub.list(Kinds.WORK, Names.executionNamespace(cluster)).stream()
                    .flatMap(work -> Copy.of(List.of(Json.read(work, Work.class))).stream())
                    .filter(Disks::areHeldBy)
                    .count();
            return holders == 0
                    ? ""
                    : " The data of " + holders
                            + " claims, volumes or StatefulSets stays there, and their workloads start on"
                            + " empty disks wherever they move. `flotilla plan --without-cluster " + cluster
                            + "` names them.";
        } catch (ApiException unknown) {
            return " Workloads with data there start on empty disks wherever they move.";
        }
    }

    static boolean has(List<Taint> taints, String effect) {
        return taints.stream().anyMatch(new Taint(Taint.UNSCHEDULABLE, "", effect, null)::sameAs);
    }

    private List<Taint> with(List<Taint> taints, String effect) {
        return has(taints, effect)
                ? taints
                : Stream.concat(taints.stream(), Stream.of(new Taint(Taint.UNSCHEDULABLE, "", effect, now())))
                        .toList();
    }

    private boolean setTaints(String cluster, UnaryOperator<List<Taint>> change) {
        if (cluster.isEmpty()) {
            throw new IllegalArgumentException("the cluster's name is empty");
        }
        return patchSpec(Kinds.CLUSTER, Key.clusterScoped(cluster), tree -> {
            List<Taint> before = Json.read(tree, Cluster.class).spec().taints();
            List<Taint> after = change.apply(before);
            return after.equals(before) ? Json.object() : Json.object().putPOJO("taints", after);
        });
    }

    /** Reads, decides and writes against what was read, again if someone else came between. An empty patch is not sent. */
    private boolean patchSpec(ResourceType type, Key key, UnaryOperator<ObjectNode> decide) {
        for (int attempt = 1; ; attempt++) {
            ObjectNode current = hub.get(type, key)
                    .orElseThrow(
                            () -> new ApiException(404, "NotFound", "the hub has no " + ObjectId.of(type.gvk(), key)));
            ObjectNode spec = decide.apply(current);
            if (spec.isEmpty()) {
                return false;
            }
            ObjectNode patch = Json.object().set("spec", spec);
            patch.putObject("metadata").set("resourceVersion", current.at("/metadata/resourceVersion"));
            try {
                writing(() -> hub.patch(type, key, patch));
                return true;
            } catch (ApiException failure) {
                if (!failure.conflict() || attempt == ATTEMPTS) {
                    throw failure;
                }
            }
        }
    }

    /** A write that the hub did not answer, or gave up waiting for, can have landed. */
    static <T> T writing(Supplier<T> write) {
        try {
            return write.get();
        } catch (ApiException failure) {
            if (!failure.serverTrouble() || failure.throttled()) {
                throw failure;
            }
            throw new ApiException(
                    failure.code(),
                    failure.reason(),
                    failure.getMessage() + "; the action may still happen, so look before you repeat it");
        }
    }

    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.SECONDS);
    }
}
