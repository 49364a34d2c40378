package dev.flotilla.plan;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Taint;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.fate.Containers;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * A change that is only asked about.
 *
 * @param applied objects to apply, from {@link Inputs}
 * @param lost clusters to take as gone, with all their copies
 */
@RecordBuilder
public record Proposal(Snapshot applied, Set<ObjectId> deleted, Set<String> lost, Set<String> drained)
        implements ProposalBuilder.With {

    public static Proposal applying(Snapshot objects) {
        return new Proposal(objects, Set.of(), Set.of(), Set.of());
    }

    /** The namespaces that it may touch, among which the empty one stands for all. */
    public Set<String> namespaces() {
        return Stream.of(
                        applied.objects().map(object -> object.key().namespace()),
                        deleted.stream().map(ObjectId::namespace),
                        clusters().map(cluster -> ""))
                .flatMap(Function.identity())
                .collect(Collectors.toSet());
    }

    /**
     * What the hub would hold next. A deleted template is still there, as one that is being deleted.
     *
     * @throws IllegalArgumentException if it names a cluster, or an object to delete, that does not exist, or the hub
     *     would refuse a deletion
     */
    public Snapshot appliedTo(Snapshot hub, Instant now) {
        Snapshot changed = Overlay.apply(hub, applied);
        clusters().sorted().forEach(name -> {
            if (changed.clusters().stream().noneMatch(cluster -> cluster.name().equals(name))) {
                throw new IllegalArgumentException("there is no cluster named " + name);
            }
        });
        Snapshot remaining = deleted.isEmpty() ? changed : afterDeletions(changed, now);
        return remaining.withClusters(remaining.clusters().stream()
                .filter(cluster -> !lost.contains(cluster.name()))
                .map(cluster -> drained.contains(cluster.name()) ? drained(cluster, now) : cluster)
                .toList());
    }

    private Stream<String> clusters() {
        return Stream.of(lost, drained, applied.rooms().keySet()).flatMap(Set::stream);
    }

    private Snapshot afterDeletions(Snapshot hub, Instant now) {
        Predicate<ApiObject> goes =
                deleted.stream().sorted().map(id -> takenBy(id, hub)).reduce(object -> false, Predicate::or);
        Set<String> templates = hub.templates().stream()
                .filter(goes)
                .map(template -> template.id().identity())
                .collect(Collectors.toSet());
        List<ApiObject> left = hub.objects()
                .filter(object -> object instanceof Unstructured || !goes.test(object))
                .filter(object -> !(object instanceof Binding binding
                        && templates.contains(binding.templateId().identity())))
                .map(object -> object instanceof Unstructured template && goes.test(template)
                        ? terminating(template, now)
                        : object)
                .toList();
        return Snapshot.of(left)
                .withSetAside(hub.setAside())
                .withRooms(hub.rooms())
                .withHorizon(hub.horizon());
    }

    /** The object, and what Kubernetes deletes along with it. */
    private static Predicate<ApiObject> takenBy(ObjectId id, Snapshot hub) {
        Predicate<ApiObject> itself = object -> object instanceof Unstructured template
                ? template.id().identity().equals(id.identity())
                : Inputs.typeOf(id.gvk()).isInstance(object) && object.key().equals(id.key());
        ApiObject found = hub.objects()
                .filter(itself)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no " + id + " to delete"));
        if (found.metadata().label(Labels.DELETION_PROTECTED).equals("Always")) {
            throw new IllegalArgumentException(
                    "the hub would refuse to delete " + id + ", which has the label " + Labels.DELETION_PROTECTED);
        }
        if (!(found instanceof Unstructured container) || !Containers.isContainer(id)) {
            return itself;
        }
        Predicate<ObjectId> content = Containers.contentOf(container.tree());
        return itself.or(object -> object instanceof Unstructured template
                ? content.test(template.id())
                : !Containers.isDefinition(id) && object.key().namespace().equals(id.name()));
    }

    private static Unstructured terminating(Unstructured template, Instant now) {
        ObjectNode tree = template.tree();
        tree.withObjectProperty("metadata").put("deletionTimestamp", now.toString());
        return Unstructured.of(tree);
    }

    private static Cluster drained(Cluster cluster, Instant now) {
        Stream<Taint> added = Stream.of(Taint.NO_SCHEDULE, Taint.NO_EXECUTE)
                .map(effect -> new Taint(Taint.UNSCHEDULABLE, "", effect, now));
        return cluster.withSpec(cluster.spec()
                .withTaints(
                        Stream.concat(cluster.spec().taints().stream(), added).toList()));
    }
}
