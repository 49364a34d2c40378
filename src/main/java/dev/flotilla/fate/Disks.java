package dev.flotilla.fate;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.MemberStatus;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** Decides what holds data, which outlives every move. */
public final class Disks {
    private static final Set<String> KINDS = Set.of("PersistentVolumeClaim.", "PersistentVolume.");
    private static final Set<String> PHASES_WITH_DATA = Set.of("Bound", "Released", "Lost");

    private Disks() {}

    /** Whether it is a StatefulSet with claim templates, or a kind that is shaped like one. */
    public static boolean makesClaims(ObjectNode object) {
        return !object.at("/spec/volumeClaimTemplates").isEmpty()
                && object.at("/spec/replicas").isNumber();
    }

    /** Whether deleting a member's object would delete data. */
    public static boolean goWith(ObjectNode object) {
        if (isClaimOrVolume(Gvk.of(object))) {
            return PHASES_WITH_DATA.contains(object.at("/status/phase").asString(""))
                    || !object.at("/spec/volumeName").asString("").isEmpty();
        }
        return makesClaims(object)
                && object.at("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted")
                        .asString("")
                        .equals("Delete");
    }

    public static boolean isClaimOrVolume(Gvk kind) {
        return KINDS.contains(kind.groupKind());
    }

    /** Whether it is a claim or a volume that was last seen bound. */
    public static boolean isBound(ObjectId object, Seen seen) {
        return isClaimOrVolume(object.gvk()) && PHASES_WITH_DATA.contains(seen.phase());
    }

    public static boolean areHeldBy(Copy copy) {
        return isBound(copy.object(), copy.seen())
                || (copy.content() != null && makesClaims(copy.content().get()));
    }

    /** The clusters that hold data of a workload, in its own claims or in those that follow it. */
    public static SortedSet<String> clustersOf(Binding workload, Function<ObjectId, Optional<Binding>> bindings) {
        var clusters = new TreeSet<String>();
        if (!workload.metadata().annotation(Annotations.OWN_DISKS).isEmpty()) {
            workload.status().aggregatedStatus().stream()
                    .filter(MemberStatus::applied)
                    .forEach(report -> clusters.add(report.clusterName()));
        }
        DependencyRecord.of(workload).stream()
                .filter(reference -> reference.gvk().equals(Kinds.CLAIM.gvk()))
                .flatMap(reference ->
                        bindings
                                .apply(ObjectId.of(
                                        reference.gvk(), new Key(workload.key().namespace(), reference.name())))
                                .stream())
                .forEach(claim -> claim.status().aggregatedStatus().stream()
                        .filter(report -> isBound(claim.templateId(), Seen.of(report)))
                        .forEach(report -> clusters.add(report.clusterName())));
        return clusters;
    }
}
