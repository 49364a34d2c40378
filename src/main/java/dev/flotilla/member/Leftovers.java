package dev.flotilla.member;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Fate;
import dev.flotilla.kube.client.ApiServer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is no longer wanted in one member and has been left there: kept under its Work, released, or forgotten by the hub. */
public final class Leftovers {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** {@code managed} says that it still has a Work. */
    public record Leftover(ObjectId object, String reason, boolean managed) {}

    /** The reason of a managed copy that no Work holds, as after the hub was restored or replaced. */
    public static final String UNACCOUNTED = "unaccounted";

    private final ApiServer hub;
    private final String cluster;
    private final ApiServer member;

    public Leftovers(ApiServer hub, String cluster, ApiServer member) {
        this.hub = hub;
        this.cluster = cluster;
        this.member = member;
    }

    public List<Leftover> list() {
        var inventory = new Inventory(member);
        // Before the Works, so that a copy which is new meanwhile has its own.
        List<Unstructured> delivered = inventory.deliveredAs(cluster);
        Set<String> held = heldByWorks();
        Stream<Leftover> unaccounted = delivered.stream()
                .filter(copy -> !held.contains(copy.id().identity()))
                .map(copy -> new Leftover(copy.id(), UNACCOUNTED, false));
        Stream<Leftover> kept = keptWorks()
                .flatMap(work -> work.manifests().stream()
                        .map(manifest ->
                                new Leftover(manifest.id(), work.metadata().annotation(Annotations.KEPT), true)));
        Stream<Leftover> released = inventory.labelled(Labels.LEFT_BEHIND).stream()
                .filter(this::isReleased)
                .map(object -> new Leftover(object.id(), object.metadata().label(Labels.LEFT_BEHIND), false));
        return Stream.of(kept, released, unaccounted)
                .flatMap(Function.identity())
                .sorted(Comparator.comparing(Leftover::object))
                .toList();
    }

    /** Deletes one, with whatever Kubernetes deletes along with it. It refuses any object that is no leftover. */
    public ObjectId delete(String kind, String namespace, String name) throws InterruptedException {
        ResourceType type = new Inventory(member)
                .resolve(kind)
                .orElseThrow(() -> new IllegalArgumentException(cluster + " serves no kind called " + kind));
        var key = new Key(type.namespaced() ? namespace : "", name);
        ObjectId id = ObjectId.of(type.gvk(), key);
        Optional<Work> kept =
                keptWorks().filter(work -> work.holds(id.identity())).findFirst();
        if (kept.isPresent()) {
            release(kept.get(), id);
        }
        Optional<Unstructured> found = member.get(type, key)
                .map(Unstructured::of)
                .filter(object -> !object.metadata().terminating());
        if (found.isPresent() || kept.isEmpty()) {
            Meta left = found.filter(object -> isReleased(object)
                            || (Inventory.isDeliveredAs(object, cluster)
                                    && !heldByWorks().contains(id.identity())))
                    .orElseThrow(() -> new IllegalArgumentException(id + " is not a leftover in " + cluster))
                    .metadata();
            member.delete(type, key, left.uid(), left.resourceVersion());
        }
        return id;
    }

    /** While it has its Work, a deleted copy would be made again. */
    private void release(Work work, ObjectId id) throws InterruptedException {
        if (work.metadata().annotation(Annotations.KEPT).equals(Fate.Reason.PROTECTED.label())) {
            throw new IllegalArgumentException(
                    id + " is protected; take the label " + Labels.DELETION_PROTECTED + " off its template");
        }
        hub.delete(
                Kinds.WORK, work.key(), work.metadata().uid(), work.metadata().resourceVersion());
        if (!RegistrationWait.until(
                PATIENCE, () -> hub.get(Kinds.WORK, work.key()).isEmpty())) {
            throw new IllegalStateException("the control plane has not released " + id + " yet; run this again");
        }
    }

    private Set<String> heldByWorks() {
        return works().flatMap(work -> work.manifests().stream())
                .map(manifest -> manifest.id().identity())
                .collect(Collectors.toSet());
    }

    private Stream<Work> works() {
        return hub.list(Kinds.WORK, Names.executionNamespace(cluster)).stream()
                .map(work -> Json.read(work, Work.class));
    }

    private Stream<Work> keptWorks() {
        return works().filter(
                        work -> !work.metadata().annotation(Annotations.KEPT).isEmpty());
    }

    private boolean isReleased(Unstructured object) {
        return object.metadata().annotation(Annotations.LEFT_BY).equals(Names.executionNamespace(cluster))
                && !object.metadata().terminating();
    }
}
